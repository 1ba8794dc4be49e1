"""`meat-proxy VERB`. Those in `verbs` run without Django; any other is a management command."""

import gc
import io
import os
import sys

from meatproxy_site.cli import parsers
from meatproxy_site.cli.upgraded import naming_an_older_server
from rooms.home.refused import Refused

INTERRUPTED = 130


def main() -> None:
    _print_in_utf8()
    try:
        if not sys.argv[1:]:
            from meatproxy_site.cli import glance

            if glance.is_for_this_shell():
                with naming_an_older_server():
                    glance.show()
                return
        verb, *arguments = sys.argv[1:] or ["--help"]
        if quick := parsers.find(verb):
            gc.freeze()  # Otherwise Python's exit searches every module for garbage, which is a tenth of a verb's time.
            with naming_an_older_server():
                sys.exit(quick.run(quick.parse(quick.parser(verb), arguments)))
        _run_with_django(verb, arguments)
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _print_in_utf8() -> None:
    """On Windows a pipe would get the code page, which lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8", errors="backslashreplace" if stream.errors == "strict" else stream.errors
            )


def _run_with_django(verb: str, arguments: list[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"
    from importlib import metadata

    import django
    from django.core.management import execute_from_command_line, get_commands

    from meatproxy_site.cli import overview
    from rooms.home import faults

    django.setup()
    if verb in ("--help", "-h", "help") and not arguments:
        print(overview.text())
    elif verb == "--version":
        print(f"meat-proxy {metadata.version('meat-proxy')}")
    elif verb in get_commands() or verb == "help":
        try:
            execute_from_command_line(["meat-proxy", verb, *arguments])
        except OSError as error:
            faults.refuse_if_disk_is_full(error)
            raise
    else:
        print(f"There is no verb {verb!r}.\n\n{overview.text()}", file=sys.stderr)
        sys.exit(2)
