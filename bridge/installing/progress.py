"""Making an install's changes, or only showing them, with a line for the person about each."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bridge.installing.settings_files import files
from bridge.installing.settings_files.files import Change
from rooms.home.refused import Refused

_SECRET = re.compile(r"(?<=Bearer )[^\s\"'<]+|(?<=://)[^/@\s\"]*:[^/@\s\"]+(?=@)")
# Any part of a URL for alerts may be a credential. In a list, each may have a line of its own.
_ALERTS = re.compile(r"""(?i)^(.\s*(?:["']?alerts["']?\s*=|(?=["']\w+://))).*""")


@dataclass
class Run:
    """One install or uninstall. A step that fails is reported, and the others go on."""

    say: Callable[[str], None]
    dry: bool = False
    failures: list[str] = field(default_factory=list)

    def tell(self, done: str, planned: str = "") -> None:
        self.say(f"  {planned if self.dry and planned else done}")

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        self.say(title)
        try:
            yield
        except Refused as refusal:
            self.tell("FAILED, for the reason below")
            self.failures.append(refusal.reason)

    def make(self, changes: Iterable[Change], done: str, planned: str) -> bool:
        """All of them, or none if one cannot be worked out or may not be written. False if none was needed."""
        changes = list(changes)
        any_needed = any(change.is_needed for change in changes)
        for change in () if self.dry else changes:
            change.refuse_if_read_only()
        for change in changes:
            place = f"{change.what}: {change.file}"
            if not change.is_needed:
                self.tell(f"unchanged {place}")
                continue
            backup = f" (backup: {files.backup_of(change.file).name})" if change.makes_backup else ""
            if not self.dry:
                change.apply()
            self.tell(f"{done:<9} {place}{backup}", f"would {planned} {place}{backup}")
            if change.private and change.file.is_symlink():
                self.tell(f"It is a link to {change.file.resolve()}, so keep any password in it out of your commits.")
            for line in change.diff() if self.dry else ():
                self.tell("  " + _ALERTS.sub(r"\1 <hidden>", _SECRET.sub("<hidden>", line)))
        return any_needed

    def finish(self) -> None:
        if self.dry:
            self.say("\nThis was a dry run: nothing was changed.")
        if self.failures:
            raise Refused("\n".join(self.failures))
