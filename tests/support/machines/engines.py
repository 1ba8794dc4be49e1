"""A real PostgreSQL and a real Redis, each on a loopback port and a folder of its own."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.isolation import free_port, need
from tests.support.machines.engine import Engine


class PostgreSQL(Engine):
    def __init__(self, port=None):
        # Debian keeps the server's programs off PATH.
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        if not found[-1]:
            pytest.skip("PostgreSQL is not installed")
        self.programs, self.port, self._names = Path(found[-1]).parent, port or free_port(), count()
        self.folder = tempfile.mkdtemp(prefix="mp-pg-", dir="/tmp")
        # PostgreSQL will not run as root.
        self._as = {"user": "nobody", "cwd": self.folder} if os.geteuid() == 0 else {}
        if self._as:
            shutil.chown(self.folder, "nobody")
        options = ["--username=meat", "--auth=trust", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run([self.programs / "initdb", *options, self.folder], check=True, capture_output=True, **self._as)

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, name="postgres"):
        return f"postgresql://meat@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"meat{next(self._names)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _spawn(self):
        argv = [self.programs / "postgres", "-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        return subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self._as)

    def _answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Engine):
    def __init__(self):
        self.program, self.port = need("redis-server"), free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def _spawn(self):
        argv = [
            self.program,
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
            "--dir",
            os.environ["TMPDIR"],
        ]
        return subprocess.Popen(argv, stdout=subprocess.DEVNULL)

    def _answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False
