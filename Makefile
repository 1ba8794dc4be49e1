PYTHON ?= python3
BIN := .venv/bin
PINNED := --quiet --constraint .ci/constraints.txt
# Three keep two cores busy, since many tests wait on a client.
WORKERS ?= 3
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal
CLIENTS := @anthropic-ai/claude-code @openai/codex @google/gemini-cli opencode-ai @github/copilot
# The checkers import Django's settings, which must not come from your own home.
CHECK := MEATPROXY_HOME="$$scratch" $(BIN)

.PHONY: run demo quick test test-tools test-postgresql test-wine clients-latest lint bench docs

run: .venv/.product
	$(BIN)/meat-proxy serve

demo: .venv/.product
	$(BIN)/meat-proxy demo

# For daily work: what needs no browser, window, real client or server process of its own.
quick: .venv/.dev
	$(PYTEST) -m "not slow" tests/rooms tests/claims/test_*.py tests/bridge/clients tests/bridge/hooks/test_holding.py tests/contract $(ARGS)

test: .venv/.dev tests/support/clients/node_modules
	$(PYTEST) $(ARGS)

# Every program whose absence makes a test skip.
test-tools: | $(BIN)/python
	.ci/tools

test-postgresql: .venv/.dev
	PYTEST_DATABASE=postgresql $(PYTEST) tests/rooms tests/claims

# Windows's Python under Wine. The first run makes a prefix in .venv/wine, or says what to install for that.
test-wine: .venv/.dev
	$(BIN)/python -m tests.wine $(ARGS)

# The journeys of the clients, on their newest releases in place of the pinned ones.
clients-latest: .venv/.dev tests/support/clients/node_modules
	npm install --prefix .venv/latest --no-audit --no-fund $(addsuffix @latest,$(CLIENTS))
	npm ls --prefix .venv/latest
	PYTEST_CLIENTS=$(CURDIR)/.venv/latest $(PYTEST) tests/journeys/clients $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -m tests.support.client_names
	scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && \
		$(CHECK)/mypy && $(CHECK)/python manage.py makemigrations --check --dry-run

bench: .venv/.dev
	$(BIN)/python -m tests.bench $(ARGS)

docs: .venv/.dev
	$(BIN)/python -m tests.contract.write

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install $(PINNED) --editable .
	touch $@

# Compiled now, because the sandbox cannot write to the venv.
.venv/.dev: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install $(PINNED) uv
	$(BIN)/uv pip install $(PINNED) --python $(BIN)/python --compile-bytecode --editable '.[dev]'
	touch $@ .venv/.product

# Without npm, the tests that need the real clients skip and say so.
tests/support/clients/node_modules: tests/support/clients/package.json
	if command -v npm >/dev/null; then npm install --prefix tests/support/clients --no-audit --no-fund && touch $@; fi
