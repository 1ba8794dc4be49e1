import argparse
from typing import Any

from django.core.management.base import BaseCommand, CommandParser


class Verb(BaseCommand):
    """A management command that reads like the other verbs: an example in its help, and only its own flags."""

    example: str
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"
    }  # fmt: skip

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        kwargs |= {"epilog": f"example:\n  {self.example}", "formatter_class": argparse.RawDescriptionHelpFormatter}
        return super().create_parser("meat-proxy", subcommand, **kwargs)
