"""A real server process on a home of its own, and what any server offers a test."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import httpx

from tests.support.cast import Agent, Chat, http
from tests.support.forking import Forked
from tests.support.isolation import ROOT, free_port
from tests.support.waiting import PATIENCE, wait_until

MEAT_PROXY = [sys.executable, "-I", "-m", "meatproxy_site"]
DATABASE = "meat-proxy.db"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True, stderr=subprocess.STDOUT)


def new_repository(folder):
    (folder / "src").mkdir(parents=True)
    for name in ("src/a.py", "src/b.py", "README.md"):
        (folder / name).write_text("old\n")
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


@cache
def migrated_database():
    """An empty one to copy, since migrating is a third of a server's start."""
    if made_outside := os.environ.get("PYTEST_MIGRATED_DATABASE"):
        return Path(made_outside)
    (home := ROOT / "migrated").mkdir(mode=0o700)
    Doors(home, free_port(), database_url="").cli("migrate", check=True)
    return home / DATABASE


class Doors:
    def __init__(self, home, port, **settings):
        self.home, self.port = Path(home), port
        self.url = f"http://127.0.0.1:{port}"
        self.settings = {f"MEATPROXY_{key.upper()}": str(value) for key, value in settings.items()}

    @property
    def env(self):
        return {**os.environ, "MEATPROXY_HOME": str(self.home), "MEATPROXY_PORT": str(self.port), **self.settings}

    def key(self, name="token"):
        return (self.home / name).read_text().strip()

    @property
    def headers(self):
        accepts = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
        return {"authorization": f"Bearer {self.key()}", **accepts}

    def is_up(self):
        try:
            return http.get(f"{self.url}/healthz").status_code == 200
        except httpx.TransportError:
            return False

    def agent(self, name, room="ember"):
        return Agent(self, name, room)

    def chat(self, client, repository, name=None):
        return Chat(self, client, name or client, repository, repository)

    def api(self, route, credential="human-token", **payload):
        headers = {"authorization": f"Bearer {self.key(credential)}"}
        return http.post(f"{self.url}/api/{route}", json=payload, headers=headers)

    def sign_in_link(self):
        return self.api("sign-in-link").json()

    def cli(self, *arguments, env=None, input="", **options):
        """Run `meat-proxy` to its end."""
        return subprocess.run(
            [*MEAT_PROXY, *map(str, arguments)],
            env=self.env | (env or {}), input=input, capture_output=True, text=True, timeout=PATIENCE, **options,
        )  # fmt: skip


class Server(Doors):
    """`meat-proxy serve`, for a test that kills, restarts or measures it. The `site` fixture is quicker."""

    script = Path(__file__).parents[2] / "meatproxy_site" / "__main__.py"

    def __init__(self, home, port=None, **settings):
        super().__init__(home, port or free_port(), **{"database_url": "", **settings})
        self.output = self.home.with_name(f"{self.home.name}-{self.port}.out")
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def launch(self):
        self.lay_database()
        # The sandbox holds one test, so forking would save nothing. Windows cannot fork, and macOS not safely.
        if "CLIENT_SANDBOX" in os.environ or sys.platform != "linux":
            return self.execute(MEAT_PROXY)
        return Forked(self.script, self.env, self.output)

    def lay_database(self):
        if not self.settings["MEATPROXY_DATABASE_URL"] and not (self.home / DATABASE).exists():
            self.home.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(migrated_database(), self.home)

    def execute(self, command, **options):
        with self.output.open("a") as output:
            return subprocess.Popen(
                [*command, "serve"], env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
            )

    def start(self, **options):
        self.output.write_text("")
        self.process = self.launch(**options)
        wait_until(lambda: self.process.poll() is not None or "listening" in self.output.read_text(), "the server")
        assert self.process.poll() is None, self.output.read_text()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(20)
        finally:
            self.kill()


class Unprepared(Server):
    """With no short cut: it loads everything and makes its own home and database, as on a person's first start."""

    def launch(self, **options):
        return self.execute(MEAT_PROXY, **options)
