"""A value that is typed as the secret and must then be found nowhere."""

import os
import re
import subprocess

import httpx
import psutil


class Canary(str):
    def __new__(cls):
        return super().__new__(cls, f"cnry-{os.urandom(9).hex()}")

    def in_command_lines(self):
        return [found for process in psutil.process_iter(["cmdline"]) if self in (found := str(process.info))]

    def in_files(self, *folders):
        """Under these folders and the test's own HOME, TMPDIR and runtime folder."""
        roots = [*folders, *(os.environ[name] for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR"))]
        # In another process: closing a database file in this one would drop the locks that SQLite holds on it.
        found = subprocess.run(
            ["grep", "-rlFs", "-D", "skip", "-f", "-", *roots], input=self, text=True, capture_output=True
        )
        return found.stdout.splitlines()

    def assert_nowhere(self, *texts, folders=()):
        assert [text for text in texts if self in str(text)] == []
        assert self.in_files(*folders) == []
        assert self.in_command_lines() == []

    def assert_not_kept_by(self, server, *texts):
        """Not in these results, nor in the server's database, logs, board or admin."""
        with httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False, timeout=60) as browser:
            board = browser.get(server.sign_in_link()).text
            listing = browser.get("/admin/secrets_gate/secretrequest/").raise_for_status().text
            links = re.findall(r'href="(/admin/secrets_gate/secretrequest/\d+/change/)"', listing)
            assert links
            pages = [board, listing, *(browser.get(link).raise_for_status().text for link in links)]
        self.assert_nowhere(*texts, *pages, folders=[server.home])
