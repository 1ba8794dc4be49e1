"""A local HTTP receiver for alerts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import wait_until

PASSWORD, TOKEN = "pass-w0rd-7", "t0ken-in-path"


class Receiver(ThreadingHTTPServer):
    """Answers with `status`, once `may_answer` is set. `taken` has the alerts that it did not turn down."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"json://sam:{PASSWORD}@127.0.0.1:{self.server_port}/{TOKEN}"
        self.status, self.attempts, self.taken = 200, 0, []
        self.may_answer = threading.Event()
        self.may_answer.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.may_answer.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The sender may have been killed."""

    def wait_for(self, count):
        """The lines of each alert, without its link."""
        wait_until(lambda: len(self.taken) >= count, f"alert {count}")
        return [alert["message"].splitlines()[:-1] for alert in self.taken]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        alert, status = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.server.status
        self.server.attempts += 1
        if status == 200:
            self.server.taken.append(alert)
        self.server.may_answer.wait()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(self.path.encode())  # As an error page may.

    def log_message(self, *_):
        pass
