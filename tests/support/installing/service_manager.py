"""Stands in for `systemctl` or `launchctl`, whichever name it is run by: no test can log in to a real session.

It reads the file that `install` wrote, and runs that command with that environment and no other.
"""

import os
import plistlib
import shlex
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

JOB = Path(sys.argv[0]).with_name("job")
UNIT = Path.home() / ".config/systemd/user/meat-proxy.service"
AGENT = Path.home() / "Library/LaunchAgents/com.meatproxy.server.plist"


def process():
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
        found = psutil.Process(int(JOB.read_text()))
        return found if found.status() != psutil.STATUS_ZOMBIE else None
    return None


def stopped_with(server):
    """systemd ends all that a unit has started, however detached, unless it is told not to. launchd ends its group."""
    if UNIT.exists() and "\nKillMode=process\n" in UNIT.read_text():
        return
    for other in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            is_in_unit = UNIT.exists() and other.environ().get("INVOCATION_ID") == server.environ()["INVOCATION_ID"]
            if is_in_unit or os.getpgid(other.pid) == server.pid:
                yield other


def start(argv, variables, log):
    with Path(log).open("ab") as errors:
        started = subprocess.Popen(
            argv, env=variables, cwd=os.sep, stdout=subprocess.DEVNULL, stderr=errors, start_new_session=True
        )
    JOB.write_text(str(started.pid))


def start_unit():
    lines = [line.replace("%%", "%").partition("=") for line in UNIT.read_text().splitlines()]
    values = {key: value for key, _, value in lines}
    variables = dict(shlex.split(value)[0].split("=", 1) for key, _, value in lines if key == "Environment")
    variables["INVOCATION_ID"] = uuid.uuid4().hex
    start(shlex.split(values["ExecStart"]), variables, values["StandardError"].removeprefix("append:"))


def main():
    match [word for word in sys.argv[1:] if word != "--user"]:
        case ["enable", "--now", _] | ["bootstrap", _, _] if JOB.with_name("broken").exists():
            return "Failed to connect to bus"
        case ["bootstrap", _, _] if (unloading := JOB.with_name("unloading")).exists():
            unloading.unlink()
            return "Bootstrap failed: 5: Input/output error\nTry re-running the command as root for richer errors."
        case ["enable", "--now", _]:
            start_unit()
        case ["bootstrap", _, _] if JOB.with_name("on-demand").exists():
            pass
        case ["bootstrap", _, _] | ["kickstart", _]:
            agent = plistlib.loads(AGENT.read_bytes())
            start(agent["ProgramArguments"], agent["EnvironmentVariables"], agent["StandardErrorPath"])
        case ["disable", "--now", _] | ["bootout", _]:
            if running := process():
                for each in {running, *stopped_with(running)}:
                    each.terminate()
            JOB.unlink(missing_ok=True)
        case ["is-enabled", _]:
            return not JOB.exists()
        case ["is-active", _]:
            return not process()
        case ["print", target] if target.endswith("/com.meatproxy.server"):
            print("state =", "running" if process() else "not running")
            return not JOB.exists()
        case ["show-environment"] | ["daemon-reload"] | ["reset-failed", _] | ["print", _] | ["enable", _]:
            pass
        case unknown:
            return f"unknown command {unknown}"
    return 0


sys.exit(main())
