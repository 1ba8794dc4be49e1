"""`meat-proxy mcp` as a child process, spoken to line by line, for what the SDK's client hides."""

import json
import subprocess
from collections import defaultdict
from concurrent.futures import Future
from itertools import count
from threading import Thread

from tests.support.cast import Result
from tests.support.servers import MEAT_PROXY
from tests.support.waiting import PATIENCE


class Shim:
    def __init__(self, server, cwd, *flags, client="claude-code", launcher=()):
        self.process = subprocess.Popen(
            [*launcher, *MEAT_PROXY, "mcp", *map(str, flags)],
            env=server.env, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        )  # fmt: skip
        self.answers, self._ids = defaultdict(Future), count()
        Thread(target=self._read, daemon=True).start()
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}}
        self.greeting = self.request("initialize", **hello)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _read(self):
        for message in map(json.loads, self.process.stdout):
            self.answers["batch" if isinstance(message, list) else message.get("id")].set_result(message)

    def write(self, line):
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode() + b"\n")

    def request(self, method, **params):
        self.last_id = next(self._ids)
        answer = self.answers[self.last_id]
        self.write(json.dumps({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).encode())
        self.write(b"\n")
        return answer

    def begin(self, tool, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def call(self, tool, **arguments):
        return text_of(self.begin(tool, **arguments))

    def close(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0


def text_of(answer):
    result = answer.result(PATIENCE)["result"]
    text = Result(result["content"][0]["text"])
    text.refused = result["isError"]
    return text
