"""What all clients share: a model endpoint that holds each request open until the test answers it."""

import json
import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import PATIENCE


@dataclass
class Shown:
    """One model request. `text` is what is new in it since the model last answered."""

    text: str
    body: dict = field(repr=False)
    at: float = field(default_factory=time.time)
    reply: queue.Queue = field(default_factory=queue.Queue, repr=False)


class Failure(Exception):
    """An API's error, in place of the model's answer."""

    def __init__(self, status, body, headers=()):
        self.status, self.body, self.headers = status, json.dumps(body).encode(), dict(headers)


class ScriptedClient:
    """A client and its model. Call `shown`, then answer once: `say`, `call`, `mcp`, `shell` or `edit`."""

    name: str
    # For the docs' table: its capabilities that a journey of its own runs, beyond those of the shared one.
    run_for_real = ()

    def __init__(self, rig):
        self.rig = rig
        self.history = []
        self._unseen = queue.Queue()
        self._open = None
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.client = self
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        rig.callback(server.server_close)
        rig.callback(server.shutdown)
        self.model_url = f"http://127.0.0.1:{server.server_port}"

    def shown(self, timeout=PATIENCE):
        """Wait for the client's next model request."""
        try:
            self._open = self._unseen.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError(f"{self.name} did not call its model within {timeout:g} s") from None
        return self._open

    def at(self, shown):
        """Go back to a request that was left open, when several chats of one client run at once."""
        self._open = shown
        return self

    def answer(self, output):
        """Answer the request last shown with one content block or output item of this client's API."""
        shown, self._open = self._open, None
        if shown is None:
            raise RuntimeError(f"{self.name} is not waiting for an answer: call shown() first")
        shown.reply.put(output)

    def allow_shell(self):
        """Let `sed -i` past the client's own permissions, for a client that would not get as far as our hook."""

    def hold(self, text, body):
        shown = Shown(text, body)
        self.history.append(shown)
        self._unseen.put(shown)
        if isinstance(output := shown.reply.get(), Failure):
            raise output
        return output

    def respond(self, path, body):
        """The answer to one HTTP request: JSON, an iterable of server-sent events, or None for 404."""
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            answer = self.server.client.respond(self.path.partition("?")[0], body)
        except Failure as failure:
            self._fail(failure)
            return
        with suppress(ConnectionError):  # An interrupted client hangs up.
            if answer is None:
                self.send_error(404)
                return
            streamed = not isinstance(answer, dict)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
            self.end_headers()
            frames = map(_frame, answer) if streamed else None
            for frame in frames or [json.dumps(answer)]:
                self.wfile.write(frame.encode())

    def _fail(self, failure):
        self.send_response(failure.status)
        for name, value in ({"Content-Type": "application/json"} | failure.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(failure.body)

    do_GET = do_HEAD = do_POST

    def log_message(self, *_):
        pass


def _frame(event):
    """Text goes as it is, as `[DONE]` must."""
    if isinstance(event, str):
        return f"data: {event}\n\n"
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


def text_in(value):
    """All the text in messages of either API, tool results included."""
    if isinstance(value, dict):
        value = [value.get(key) for key in ("text", "content", "output")]
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_in, value)))
    return value if isinstance(value, str) else ""
