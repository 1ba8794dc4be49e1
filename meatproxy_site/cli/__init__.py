"""`meat-proxy VERB`. A module in `verbs` runs without Django; any other verb is a management command."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

from rooms.home.refused import Refused

INTERRUPTED = 130


def main() -> None:
    verb, *arguments = sys.argv[1:] or ["--help"]
    try:
        if verb.isidentifier() and not verb.startswith("_") and find_spec(f"{__name__}.verbs.{verb}"):
            sys.exit(_run_verb(verb, arguments))
        _run_with_django(verb, arguments)
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _run_verb(verb: str, arguments: list[str]) -> int:
    module = import_module(f"{__name__}.verbs.{verb}")
    if hasattr(module, "main"):  # It reads its own arguments.
        return int(module.main(arguments))
    from meatproxy_site.cli.parsers import parser_of

    return int(module.run(parser_of(verb, module).parse_args(arguments)) or 0)


def _run_with_django(verb: str, arguments: list[str]) -> None:

    os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"
    import django
    from django.core.management import execute_from_command_line, get_commands

    from meatproxy_site.cli import overview
    from rooms.storage import faults

    django.setup()
    if verb in ("--help", "-h", "help") and not arguments:
        print(overview.text())
    elif verb == "--version":
        print(overview.version())
    elif verb in get_commands() or verb == "help":
        try:
            execute_from_command_line(["meat-proxy", verb, *arguments])
        except OSError as error:
            faults.refuse_if_disk_is_full(error)
            raise
    else:
        print(f"There is no verb {verb!r}.\n\n{overview.text()}", file=sys.stderr)
        sys.exit(2)
