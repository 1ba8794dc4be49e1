"""A value that is typed as the secret and must then be found nowhere."""

import os
from pathlib import Path

import psutil


class Canary(str):
    def __new__(cls):
        return super().__new__(cls, f"cnry-{os.urandom(9).hex()}")

    def in_command_lines(self):
        return [found for process in psutil.process_iter(["cmdline"]) if self in (found := str(process.info))]

    def in_files(self, *folders):
        """Under these folders and the test's own HOME, TMPDIR and runtime folder."""
        roots = [*folders, *(os.environ[name] for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR"))]
        return [file for root in roots for file in Path(root).rglob("*") if self._is_in(file)]

    def _is_in(self, file):
        try:
            return file.is_file() and self.encode() in file.read_bytes()
        except FileNotFoundError:
            return False

    def assert_nowhere(self, *texts, folders=()):
        assert [text for text in texts if self in str(text)] == []
        assert self.in_files(*folders) == []
        assert self.in_command_lines() == []
