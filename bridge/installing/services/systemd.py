"""A systemd user unit."""

import json
import os
from pathlib import Path

from bridge.installing.services.contract import environment, run, succeeds
from rooms.home.config import config
from rooms.home.starting import SERVE, START_LOG

TITLE = "systemd user unit"
UNIT = "meat-proxy.service"
SYSTEMCTL = ("systemctl", "--user")
TEMPLATE = """\
# Written by `meat-proxy install`, which replaces any edits. Use `systemctl --user edit meat-proxy` for your own.
[Unit]
Description=Meat Proxy
StartLimitIntervalSec=120
StartLimitBurst=10

[Service]
ExecStart={command}
{environment}
Restart=on-failure
RestartSec=2
# Workers' terminals, which the server starts, outlast it.
KillMode=process
# It prints a sign-in link, which belongs in no log.
StandardOutput=null
StandardError=append:{log}

[Install]
WantedBy=default.target
"""


def is_available() -> bool:
    return succeeds(*SYSTEMCTL, "show-environment")


def file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user" / UNIT


def definition() -> bytes:
    unit = TEMPLATE.format(
        command=" ".join(map(_quoted, SERVE)),
        environment="\n".join(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment().items()),
        log=config().home / START_LOG,
    )
    return os.fsencode(unit.replace("%", "%%"))


def is_enabled() -> bool:
    return succeeds(*SYSTEMCTL, "is-enabled", UNIT)


def is_running() -> bool:
    return succeeds(*SYSTEMCTL, "is-active", UNIT)


def start() -> None:
    run(*SYSTEMCTL, "daemon-reload")
    succeeds(*SYSTEMCTL, "reset-failed", UNIT)  # After too many failed starts it would refuse another.
    run(*SYSTEMCTL, "enable", "--now", UNIT)


def stop() -> None:
    succeeds(*SYSTEMCTL, "disable", "--now", UNIT)


def _quoted(word: str) -> str:
    """systemd reads C's escapes between double quotes, and JSON's are among them."""
    return json.dumps(word, ensure_ascii=False)
