"""What each type of hook adds to a tool call in the real terminals: `python -m tests.bench.hook_types [CLIENT]`.

Meat Proxy has no tool for an `mcp_tool` hook to call, so `Door` stands in for one, and passes the call to the server.
"""

import tests.support.isolation  # isort: skip

import json
import os
import shlex
import signal
import sqlite3
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median

from bridge import hook
from tests.bench import sandboxed
from tests.support.clients.plugin import INSIDE
from tests.support.clients.rig import Rig
from tests.support.servers import DATABASE, Unprepared

TYPES = {"claude": ("none", "command", "http", "mcp_tool"), "codex": ("none", "command", "mcp_tool")}
EVENTS = ("PreToolUse", "PostToolUse")
FIELDS = ("session_id", "hook_event_name", "cwd", "tool_name", "tool_use_id", "tool_input")
ROUNDS, WARM_UP = 60, 5
# What a hung server may cost a hook.
TIMEOUT_S = 2
# For the terminal to paint.
SETTLE_S = 1
# So many calls push what came before them off the screen.
SCREENFUL = 15


class Door(BaseHTTPRequestHandler):
    """An MCP server with one tool, `hook`."""

    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with suppress(ConnectionError):  # The server is killed, or the client has given up.
            reply = {"jsonrpc": "2.0", "id": call.get("id"), **self.answer(call["method"], call.get("params"))}
            body = json.dumps(reply).encode() if "id" in call else b""
            self.send_response(200 if body else 202)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def answer(self, method, params):
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "door", "version": "1"}}
            return {"result": {"protocolVersion": params["protocolVersion"], **about}}
        if method == "tools/list":
            return {"result": {"tools": [{"name": "hook", "inputSchema": {"type": "object"}}]}}
        if method == "tools/call":
            body = json.dumps(params["arguments"]).encode()
            _, verdict = hook.post(self.server.home, self.path.strip("/"), body, patience=60)
            return {"result": {"content": [{"type": "text", "text": verdict.decode()}]}}
        return {"error": {"code": -32601, "message": "No such method"}}

    def do_GET(self):
        self.send_error(405)

    def log_message(self, *_):
        pass


class Chat:
    """A terminal in a home of its own, with one type of hook before and after each tool call."""

    def __init__(self, rig, name, kind, server, door):
        self.client, self.kind, self.spent = rig.client(name), kind, []
        handler = _handler(name, kind, server)
        hooks = {event: [{"hooks": [handler]}] for event in EVENTS if handler}
        url = f"http://127.0.0.1:{door.server_port}/{name}"
        if name == "claude":
            self.client.settings.write_text(json.dumps({"hooks": hooks}))
            if kind == "mcp_tool":
                rig.run("claude", "mcp", "add", "--transport", "http", "--scope", "user", "door", url)
        else:
            self.client.config.with_name("hooks.json").write_text(json.dumps({"hooks": hooks}))
            if kind == "mcp_tool":
                self.client.configure("mcp_servers.door.url", url)
            self.client.trust_hooks()
        self.terminal = self.client.tui("start")
        self.client.shown()

    def call(self):
        """The milliseconds from the model's call of a quick tool to its next request."""
        file, began = self.client.rig.project / f"{len(self.client.history)}.txt", time.time()
        if self.client.name == "claude":
            self.client.call("Write", file_path=str(file), content="x")
        else:
            self.client.apply_patch(f"*** Begin Patch\n*** Add File: {file.name}\n+x\n*** End Patch\n")
        spent = 1000 * (self.client.shown().at - began)
        assert file.exists(), self.terminal.screen()
        return spent

    def complaint(self):
        time.sleep(SETTLE_S)
        return next((line.strip() for line in self.terminal.screen().splitlines() if "hook" in line.lower()), "nothing")


def _handler(name, kind, server):
    if kind == "command":
        words = shlex.join([sys.executable, "-I", "-S", str(server.home / "hook.py"), name])
        return {"type": kind, "command": f"{words} 2>/dev/null || true"}
    if kind == "http":
        headers = {"Authorization": f"Bearer {server.key()}"}
        return {"type": kind, "url": f"{server.url}/hooks/{name}", "headers": headers, "timeout": TIMEOUT_S}
    if kind == "mcp_tool":
        fields = {field: f"${{{field}}}" for field in FIELDS}
        return {"type": kind, "server": "door", "tool": "hook", "input": fields, "timeout": TIMEOUT_S}
    return None


def measure(name):
    with ExitStack() as stack:
        server = stack.enter_context(Unprepared(tests.support.isolation.ROOT / name))
        door = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Door))
        door.home = str(server.home)
        threading.Thread(target=door.serve_forever, daemon=True).start()
        bare, *hooked = chats = [Chat(stack.enter_context(Rig()), name, kind, server, door) for kind in TYPES[name]]
        for _ in range(WARM_UP + ROUNDS):
            for chat in chats:
                chat.spent.append(chat.call())
        with closing(sqlite3.connect(server.home / DATABASE)) as stored:
            heard = stored.execute("SELECT id FROM rooms_chat WHERE worked_at IS NOT NULL").fetchall()
        assert len(heard) == len(hooked), "some type of hook never reached the server"

        os.kill(server.process.pid, signal.SIGSTOP)
        try:
            hung = {chat: chat.call() for chat in hooked}
        finally:
            server.kill()
        door.shutdown()
        door.server_close()
        floor = median(bare.spent[WARM_UP:])
        for chat in hooked:
            added = median(chat.spent[WARM_UP:]) - floor
            down = max(chat.call() for _ in range(SCREENFUL))
            cells = (f"{added:.0f} ms to {floor:.0f}", f"{hung[chat]:,.0f} ms", f"{down:,.0f} ms", chat.complaint())
            print(f"| {name} | `{chat.kind}` | {' | '.join(cells)} |", flush=True)


def main():
    print("| Client | Type | Two hooks add | Server hung | Server down | It then shows |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or TYPES:
        measure(name)


if __name__ == "__main__":
    sys.exit(main() if INSIDE else sandboxed.run(__spec__.name))
