"""The ssh command that reaches a host."""

import os
from collections.abc import Mapping
from pathlib import Path

from secrets_gate.runwindows.processes import own_program

CONNECT_S = 15  # Less than the time for which sudo's input is held open, waiting for its prompt.

# A host's settings for logging in by hand, which would replace our command, take its input or output, or make it fail.
ONE_COMMAND = {
    "remotecommand": "none",
    "sessiontype": "default",
    "stdinnull": "no",
    "forkafterauthentication": "no",
    "permitlocalcommand": "no",
    "clearallforwardings": "yes",
    "tunnel": "no",
    "controlmaster": "no",  # An open connection is still used.
}


def overrides(settings: Mapping[str, str]) -> str:
    """Of those, the ones that `ssh -G` printed. An older ssh rejects an option that it does not know."""
    return " ".join(f"{name}={value}" for name, value in ONE_COMMAND.items() if name in settings)


def command(host: Mapping[str, str], remote_line: str) -> list[str]:
    """Pins what the window showed, in case the settings changed since. With a terminal, ssh would echo the password."""
    options = ["BatchMode=yes", f"ConnectTimeout={CONNECT_S}", f"HostName={host['address'].replace('%', '%%')}"]
    options += host.get("overrides", "").split()
    key = ["-i", host["key"]] if host["key"] else []
    pinned = [*(f"-o{option}" for option in options), "-l", host["login"], "-p", host["port"], *key]
    return [*program(), "-T", *pinned, "--", host["target"], remote_line]


def user_config() -> Path:
    return Path.home() / ".ssh" / "config"


def program() -> list[str]:
    ssh = own_program("ssh")
    # ssh finds its settings by the account's home and not by $HOME. It has to read the file that we read.
    if os.name == "posix":
        import pwd

        if Path(pwd.getpwuid(os.getuid()).pw_dir) != Path.home():
            return [ssh, "-F", str(user_config()) if user_config().is_file() else "none"]
    return [ssh]
