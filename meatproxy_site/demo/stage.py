"""A throw-away home, repository and server. No setting, chat or screen of the person's reaches them."""

import asyncio
import os
import re
import socket
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bridge.installing.entries.connection import Connection
from meatproxy_site.demo import project
from rooms.home import credentials, starting
from rooms.home.refused import REFUSED, Refused
from rooms.repositories import git

# What Python and git need in order to run at all.
INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "SYSTEMROOT", "LD_LIBRARY_PATH")
STOP_S = 5


@dataclass(frozen=True)
class Stage:
    repository: Path
    home: Path
    environment: dict[str, str]
    server: Connection
    sign_in_link: str


@asynccontextmanager
async def set_up() -> AsyncIterator[Stage]:
    with TemporaryDirectory(prefix="meat-proxy-demo-", ignore_cleanup_errors=True) as folder:
        root, port = Path(folder).resolve(), _free_port()
        home, repository = root / "home", root / project.NAME
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "XDG_RUNTIME_DIR"), str(root))
        environment |= {"MEATPROXY_HOME": str(home), "MEATPROXY_PORT": str(port), "MEATPROXY_TOOLS": "talk,team"}
        _make_repository(repository, environment)
        server = await asyncio.create_subprocess_exec(
            *starting.SERVE,
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        try:
            link = await _sign_in_link(server)
            token = (home / credentials.AGENT_TOKEN).read_text().strip()
            yield Stage(repository, home, environment, Connection(f"http://127.0.0.1:{port}", token), link)
        finally:
            await _stop(server)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _make_repository(folder: Path, environment: dict[str, str]) -> None:
    for path, text in project.AT_FIRST.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    with suppress(git.NoAnswer):  # Without git, a plain folder is a room too.
        git.run(folder, ["-c", "init.defaultBranch=main", "init"], environment=environment)
    commit_all(folder, "Start", environment)


def commit_all(checkout: Path, subject: str, environment: dict[str, str]) -> None:
    author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"]
    with suppress(git.NoAnswer):
        for arguments in (["add", "-A"], ["commit", "-m", subject]):
            git.run(checkout, [*author, *arguments], environment=environment)


def worktree(stage: Stage, name: str) -> Path:
    """A worker's own checkout. Without git, all share the one folder."""
    folder = stage.repository.with_name(name)
    with suppress(git.NoAnswer):
        git.run(stage.repository, ["worktree", "add", "-b", name, str(folder)], environment=stage.environment)
    return folder if folder.exists() else stage.repository


async def _sign_in_link(server: asyncio.subprocess.Process) -> str:
    assert server.stdout
    said = ""
    async for line in server.stdout:
        said = line.decode(errors="replace").strip()
        if link := re.search(r"^Open the board.* (http://\S+)$", said):
            return link[1]
    raise Refused(f"the demo's server did not start: {said.removeprefix(REFUSED)}")


async def _stop(server: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        server.terminate()
        try:
            await asyncio.wait_for(server.wait(), STOP_S)
        except TimeoutError:
            server.kill()
    await server.wait()
