"""Runs every test that takes the `rig` fixture inside the sandbox, in a pytest of its own.

That pytest has its own network and no Django, and reads no conftest.py: a test starts its server in the rig, and
imports any other fixture that it needs. The repository and the venv are read-only. Chromium works there.
`@pytest.mark.sandbox(ro=[...], rw=[...])` shares more folders.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bridge.clients.registry import CLIENTS as CLIENT_NAMES
from tests.support.clients.rig import Rig
from tests.support.servers import migrated_database

CLIENTS = Path(__file__).resolve().parent
REPOSITORY = CLIENTS.parents[2]
# Beyond /usr, Debian's awk, editors and Chromium need these.
SYSTEM_FOLDERS = ("/etc/alternatives", "/etc/fonts", "/etc/chromium.d")
# Under the suite's own limit, so that a hung journey still reports its screens.
JOURNEY_TIMEOUT_S = 220
CHROMIUM = os.environ["PYTEST_CHROMIUM"] and Path(os.environ["PYTEST_CHROMIUM"]).resolve()
INSIDE = "CLIENT_SANDBOX" in os.environ


@pytest.fixture
def rig(home, monkeypatch):
    """A Rig, whose home is also this process's."""
    with Rig() as rig:
        for name, value in rig.env.items():
            monkeypatch.setenv(name, value)
        yield rig


def pytest_configure(config):
    config.addinivalue_line("markers", "sandbox(ro, rw): more folders for a test that takes the rig")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    for index, item in enumerate(items):
        if not INSIDE and "rig" in getattr(item, "fixturenames", ()):
            items[index] = Journey.from_parent(item.parent, name=item.name, test=item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and report.when != "teardown" and (rig := (getattr(item, "funcargs", None) or {}).get("rig")):
        report.sections.extend(rig.evidence())
    return report


class JourneyFailed(Exception):
    pass


class Journey(pytest.Item):
    """Stands for a test outside the sandbox, so that none of its fixtures is set up here."""

    def __init__(self, *, test, **arguments):
        super().__init__(**arguments)
        self.test = test
        self.own_markers.extend(mark for mark in test.own_markers if mark.name != "xfail")

    def runtest(self):
        if reason := _what_is_missing():
            pytest.skip(reason)
        inner = subprocess.run(
            [CLIENTS / "sandbox", *self._shared_folders(), "--", *self._pytest()],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
        )  # fmt: skip
        if inner.returncode:
            raise JourneyFailed(inner.stdout)
        if skipped := [line for line in inner.stdout.splitlines() if line.startswith("SKIPPED [")]:
            pytest.skip(skipped[0].partition(": ")[2])
        print(inner.stdout)

    def _shared_folders(self):
        asked = self.get_closest_marker("sandbox", pytest.mark.sandbox.mark).kwargs
        system = [folder for folder in SYSTEM_FOLDERS if Path(folder).is_dir()]
        if CHROMIUM and not CHROMIUM.is_relative_to("/usr"):
            system.append(CHROMIUM.parent)
        # For `make clients-latest`. The earlier a folder is named, the earlier its programs are on the PATH.
        clients = [*filter(None, [os.environ.get("PYTEST_CLIENTS")]), CLIENTS]
        for folder in (REPOSITORY, sys.prefix, *clients, migrated_database().parent, *system, *asked.get("ro", ())):
            yield from ("--ro", folder)
        for folder in asked.get("rw", ()):
            yield from ("--rw", folder)

    def _pytest(self):
        limit = self.get_closest_marker("timeout")
        return [
            "env", "-C", REPOSITORY, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", f"PYTEST_CHROMIUM={CHROMIUM}",
            f"PYTEST_MIGRATED_DATABASE={migrated_database()}", sys.executable, "-m", "pytest",
            "--noconftest", "-p", "no:cacheprovider", "-p", "timeout", "-p", __name__, "-q", "-rsP", "--tb=short",
            "-W", "ignore::pytest.PytestConfigWarning", *([] if limit else [f"--timeout={JOURNEY_TIMEOUT_S}"]),
            f"{self.path}::{self.nodeid.partition('::')[2]}",
        ]  # fmt: skip

    def repr_failure(self, excinfo, style=None):
        return str(excinfo.value) if excinfo.errisinstance(JourneyFailed) else super().repr_failure(excinfo, style)

    def reportinfo(self):
        return self.test.reportinfo()


def _what_is_missing():
    for program in ("bwrap", "tmux", "git"):
        if not shutil.which(program):
            return f"{program} is not installed"
    if not all((CLIENTS / "node_modules/.bin" / name).exists() for name in CLIENT_NAMES):
        return "the real clients are not installed"
    if subprocess.run([CLIENTS / "sandbox", "--", "true"], capture_output=True).returncode:
        return "bubblewrap cannot make a sandbox here: it needs user namespaces"
    return None
