"""The random keys that the home holds, each in a private file of its own."""

import os
from pathlib import Path

from rooms.home import faults
from rooms.home.config import config
from rooms.home.refused import Refused

# Agents and hooks present this one. It is written into the clients' settings.
AGENT_TOKEN = "token"
# Speaks as the human, signs browsers in and takes jobs. It never leaves the home.
HUMAN_TOKEN = "human-token"
SECRET_KEY = "secret-key"
# Issued by another machine's server. While this machine uses that server, it stands in for the agents' token.
MACHINE_TOKEN = "machine-token"


def create_home() -> Path:
    """Make the home and any key that it lacks. Safe to race with another process doing the same."""
    home = config().home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.chmod(0o700)
        for name in (AGENT_TOKEN, HUMAN_TOKEN, SECRET_KEY):
            _create_key(home / name)
        # Some people keep their whole home folder in a repository.
        if not (ignored := home / ".gitignore").exists():
            ignored.write_text("*\n")
    except OSError as error:
        faults.refuse_if_disk_is_full(error)
        raise Refused(
            f"cannot write to the home {home}: {error.strerror}. "
            "Make it a folder that you can write to, or set MEATPROXY_HOME to one."
        ) from None
    return home


def _create_key(file: Path) -> None:
    import tempfile

    if not file.exists():
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
            print(os.urandom(32).hex(), file=draft, flush=True)
            os.fsync(draft.fileno())
            try:
                os.link(draft.name, file)  # Appears whole or not at all, and never replaces another's.
            except FileExistsError:
                return
    file.chmod(0o600)


def agents_file() -> Path:
    return config().home / (MACHINE_TOKEN if config().server_url else AGENT_TOKEN)


def for_agents() -> str:
    if config().server_url and not agents_file().exists():
        raise Refused(f"this machine has no token yet. Run `meat-proxy install --server {config().server_url}`.")
    return read(agents_file().name)


def read(name: str) -> str:
    file = config().home / name
    try:
        key = file.read_text(encoding="utf-8-sig").strip()
    except FileNotFoundError:
        raise Refused(
            f"{file} does not exist: the home is new, or was deleted or moved. Run `meat-proxy install`."
        ) from None
    except (OSError, ValueError) as error:
        raise Refused(f"cannot read {file}: {error}. Delete it and run `meat-proxy install` again.") from None
    if not key:
        raise Refused(f"{file} is empty. Delete it and run `meat-proxy install` again.")
    return key
