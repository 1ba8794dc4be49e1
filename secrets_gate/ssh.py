"""The ssh command that reaches a host."""

import os
from collections.abc import Mapping
from pathlib import Path

from secrets_gate.processes import own_program

CONNECT_S = 15  # Less than the time for which sudo's input is held open, waiting for its prompt.


def command(host: Mapping[str, str], remote_line: str) -> list[str]:
    """Pins what the window showed, in case the settings changed since. With a terminal, ssh would echo the password."""
    options = ["BatchMode=yes", f"ConnectTimeout={CONNECT_S}", f"HostName={host['address'].replace('%', '%%')}"]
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
