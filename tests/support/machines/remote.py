"""Another machine: a home of its own, and its clone at a path that the server cannot see."""

import json
import os
import subprocess

from tests.support.cast import Chat
from tests.support.isolation import need
from tests.support.servers import MEAT_PROXY, git
from tests.support.stdio import Shim, text_of
from tests.support.waiting import PATIENCE

CHECKOUT = "/mnt/checkout"


class Remote:
    def __init__(self, folder, source, origin):
        self.folder, self.clone, self.home = folder, folder / "clone", folder / ".meat-proxy"
        (folder / ".claude").mkdir(parents=True)
        git(folder, "clone", "-q", source, self.clone)
        git(self.clone, "remote", "set-url", "origin", origin)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MEATPROXY_")}
        self.env = inherited | {"HOME": str(folder)}
        mounts = ["--dev-bind", "/", "/", "--tmpfs", "/mnt", "--bind", self.clone, CHECKOUT]
        self.inside = [need("bwrap"), *map(str, mounts), "--chdir", CHECKOUT, "--die-with-parent"]

    def run(self, *argv, input="", env=None):
        return subprocess.run(
            [*self.inside, *argv], env=self.env | (env or {}), input=input, capture_output=True, text=True,
            timeout=PATIENCE,
        )  # fmt: skip

    def cli(self, *arguments, **options):
        return self.run(*MEAT_PROXY, *arguments, **options)

    def install(self, proxy, token, *flags):
        trust = {"MEATPROXY_SERVER_CA": str(proxy.certificate)}
        return self.cli("install", "--server", proxy.url, *flags, input=token, env=trust)


class RemoteChat(Chat):
    """It runs the installed hook and a shim, as the clients there do."""

    def __init__(self, remote, client, name):
        super().__init__(None, client, name, CHECKOUT, CHECKOUT)
        self.remote, self.shim = remote, Shim(remote, remote.folder, client=client, launcher=remote.inside)

    def post(self, tool, arguments, meta=None):
        return text_of(self.shim.request("tools/call", name=tool, arguments=arguments, _meta=meta or {}))

    def hook_output(self, event, handler="", **fields):
        # The real deadline would fail open whenever the test machine is busy.
        patient = f"import sys, runpy, bridge.hook as h; h.PATIENCE = {PATIENCE}; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"  # noqa: E501
        argv = [MEAT_PROXY[0], "-I", "-c", patient, self.remote.home / "hook.py", self.client, *filter(None, [handler])]
        return self.remote.run(*argv, input=json.dumps(self.payload(event, **fields)), env=self.environment).stdout
