# This workflow has never run on GitHub. actionlint passes it, and its commands pass on Linux.
# The whole suite, which needs Debian, is .ci/run.
name: Portable tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # On Windows, Git's.

jobs:
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - run: uv pip install --constraint .ci/constraints.txt --editable '.[dev]'
      - run: python -m pytest --numprocesses 3 @tests/portable.txt

  newest-wheels:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
          activate-environment: true
      - run: uv pip install --constraint .ci/constraints.txt --editable '.[dev]'
      - run: PYTEST_RELEASED_BEFORE=$(date +%F) python -m pytest tests/bridge/installing/test_wheels.py
