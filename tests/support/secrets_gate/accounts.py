"""Accounts with real passwords, real sudo and a real sshd, in a mount namespace of their own."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.isolation import free_port, need
from tests.support.secrets_gate.canary import Canary

CLONE_NEWNS = 0x20000


class Accounts:
    """mp-ann runs the server and logs in over ssh as mp-bob. mp-eve's password has expired."""

    def __init__(self):
        if os.geteuid() or subprocess.run([need("unshare"), "--mount", "true"]).returncode:
            pytest.skip("test accounts need root and a mount namespace")
        need("sudo", "sshd", "useradd")
        self.root = Path(tempfile.mkdtemp(prefix="mp-accounts-", dir="/tmp"))
        self.root.chmod(0o755)
        self.port = free_port()
        self.passwords = {name: Canary() for name in ("mp-ann", "mp-bob", "mp-eve")}
        here = Path(__file__).resolve()
        needed = [os.path.realpath(folder) for folder in (sys.base_prefix, here.parents[3], sys.prefix)]
        self.sshd = subprocess.Popen(
            ["unshare", "--mount", here.with_suffix(".sh"), self.root, str(self.port), *needed],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        )  # fmt: skip
        print(*map(":".join, self.passwords.items()), "", sep="\n", file=self.sshd.stdin, flush=True)
        ids = [int(number) for number in self.sshd.stdout.readline().split()]
        assert ids, self.sshd.stderr.read()
        assert "listening" in self.sshd.stderr.readline()
        self.ids = {"mp-ann": ids[:2], "mp-eve": ids[2:]}

    def env(self, name):
        home = str(self.root / name)
        return dict.fromkeys(("HOME", "TMPDIR", "XDG_RUNTIME_DIR"), home) | {"MEATPROXY_HOME": f"{home}/.meat-proxy"}

    def become(self, name):
        """For Popen's preexec_fn."""
        setns, (uid, gid) = ctypes.CDLL(None).setns, self.ids[name]

        def enter():
            if setns(os.open(f"/proc/{self.sshd.pid}/ns/mnt", os.O_RDONLY), CLONE_NEWNS):
                raise OSError("cannot enter the namespace")
            os.setgroups([])
            os.setgid(gid)
            os.setuid(uid)
            os.chdir(self.root / name)

        return enter

    def start(self, name, *argv, **env):
        return subprocess.Popen(
            argv, env=os.environ | self.env(name) | env, preexec_fn=self.become(name), start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        )  # fmt: skip

    def close(self):
        self.sshd.terminate()
        self.sshd.communicate()
        shutil.rmtree(self.root)
