"""One round of a working day's bad manners, for the soak test and the soak benchmark."""

import json
import socket

from tests.support.cast import http
from tests.support.faults.rig import board_socket, request_head, signed_in, unanswered
from tests.support.waiting import wait_until


class Soak:
    def __init__(self, server, repository):
        self.server, self.repository = server, repository
        self.cookie = signed_in(server)
        self.lead = server.chat("claude", repository).join()
        self.peer = server.chat("codex", repository).join()

    def round(self):
        self.abandon_waits()
        self.abandon_a_claim()
        self.talk()
        self.reconnect()
        self.look_at_the_board()

    def abandon_waits(self):
        worker = self.server.agent("worker", self.repository)
        with unanswered(worker, "wait", timeout=600, sender="nobody"):
            wait_until(worker.is_listening, "a wait to park")
            with unanswered(worker, "wait", timeout=600, sender="nobody"):
                worker.cancel(worker.last_request_id)
        wait_until(lambda: not worker.is_listening(), "the waits to end")
        with unanswered(worker, "send", text="anyone?", to="claude", timeout=600):
            wait_until(worker.is_listening, "a send to park")
        unanswered(worker, "who").close()
        # It opened the exchange. Left open, that would hold the lead at the end of its turn.
        worker.send("DONE", to="claude")
        worker.read()

    def abandon_a_claim(self):
        self.lead.claim("src")
        waiter = self.server.agent("waiter", self.repository)
        with unanswered(waiter, "claim", paths=["src/a.py"], timeout=600):
            assert self.peer.try_edit("src/a.py").refused
        self.lead.call("release")
        waiter.call("release")
        waiter.read()

    def talk(self):
        self.lead.send("ping", to="codex")
        assert "ping" in self.peer.read().texts
        self.peer.send("DONE", to="claude")
        assert "DONE" in self.lead.read().texts
        self.lead.stop()

    def reconnect(self):
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "soak", "version": "1"}}
        for method, params in (("initialize", hello), ("tools/list", {})):
            message = {"jsonrpc": "2.0", "id": 0, "method": method, "params": params}
            assert "result" in http.post(f"{self.server.url}/mcp", json=message, headers=self.server.headers).json()
        with socket.create_connection(("127.0.0.1", self.server.port)) as cut_short:
            cut_short.sendall(request_head(self.server, "/mcp", self.server.headers | {"content-length": 99}) + b"{")

    def look_at_the_board(self):
        assert http.get(self.server.url, headers=self.cookie).status_code == 200
        with board_socket(self.server, self.cookie) as board:
            board.send(json.dumps({"next": True}))
            board.recv(60)
            board.socket.shutdown(socket.SHUT_RDWR)
