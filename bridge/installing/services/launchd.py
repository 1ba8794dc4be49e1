"""A launchd agent."""

import os
import plistlib
import shutil
import time
from pathlib import Path

from bridge.installing.services.contract import environment, run, succeeds
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.home.starting import SERVE, START_LOG

TITLE = "launchd agent"
LABEL = "com.meatproxy.server"
# launchd kills a job that has not left this long after it was told to. Its own default differs between versions.
EXIT_S = 20
UNLOAD_S = EXIT_S + 5
# Even once a job is no longer listed, loading it again can fail with this for a few seconds.
STILL_UNLOADING, RELOAD_S = "Bootstrap failed: 5:", 8
LOGIN_ITEMS = "Check that it is allowed in System Settings > General > Login Items."


def is_available() -> bool:
    return bool(shutil.which("launchctl")) and succeeds("launchctl", "print", _domain())


def file() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"


def definition() -> bytes:
    # With no StandardOutPath, the sign-in link that `serve` prints is kept nowhere.
    return plistlib.dumps(
        {
            "Label": LABEL,
            "ProgramArguments": SERVE,
            "EnvironmentVariables": environment(),
            "RunAtLoad": True,
            "ExitTimeOut": EXIT_S,
            "KeepAlive": {"SuccessfulExit": False},
            # Every tool call of every chat waits on a hook, so it must not be throttled as background work.
            "ProcessType": "Interactive",
            "StandardErrorPath": str(config().home / START_LOG),
        }
    )


def is_enabled() -> bool:
    return succeeds("launchctl", "print", _job())


def is_running() -> bool:
    try:
        return "state = running" in run("launchctl", "print", _job())
    except Refused:
        return False


def start() -> None:
    run("launchctl", "enable", _job())
    _load()
    if not is_running():  # launchd may put off a start that nothing has asked for.
        succeeds("launchctl", "kickstart", _job())


def stop() -> None:
    # It returns before the job is gone, and until then a bootstrap fails.
    succeeds("launchctl", "bootout", _job())
    deadline = time.monotonic() + UNLOAD_S
    while is_enabled() and time.monotonic() < deadline:
        time.sleep(0.2)


def _load() -> None:
    deadline = time.monotonic() + RELOAD_S
    while True:
        try:
            run("launchctl", "bootstrap", _domain(), str(file()))
            return
        except Refused as refusal:
            if STILL_UNLOADING not in refusal.reason:
                raise
            if time.monotonic() > deadline:  # Its second line, which advises root, is wrong for an agent.
                raise Refused(f"{refusal.reason.splitlines()[0].rstrip('.')}. {LOGIN_ITEMS}") from None
        time.sleep(0.5)


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _job() -> str:
    return f"{_domain()}/{LABEL}"
