import json
import sys
from typing import Any

from django.core.management.base import CommandParser

from bridge.installing.checks import Check
from meatproxy_site.cli import diagnosis
from rooms.core.verb import Verb

MARKS = {"ok": "ok", "note": "-", "fail": "FAIL"}


class Command(Verb):
    help = "Check the server and each client's wiring, and say how to fix what is wrong. Exits 1 if anything is."
    example = "meat-proxy status --json"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the checks as one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        sections = diagnosis.sections()
        rows = [{"section": title, **check._asdict()} for title, checks in sections.items() for check in checks]
        failures = sum(row["state"] == "fail" for row in rows)
        if options["json"]:
            self.stdout.write(json.dumps({"ok": not failures, "checks": rows}, indent=2))
        else:
            for title, checks in sections.items():
                self.stdout.write("\n".join([title, *map(_lines, checks)]))
            self.stdout.write(f"\n{failures} of {len(rows)} checks failed." if failures else "\nNothing is wrong.")
        if failures:
            sys.exit(1)


def _lines(check: Check) -> str:
    line = f"  {MARKS[check.state]:<5}{check.name:<20}{check.detail}"
    return f"{line}\n{'':<27}{'Fix: ' * (check.state == 'fail')}{check.fix}" if check.fix else line
