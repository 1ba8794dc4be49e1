"""`meat-proxy --help`."""

from argparse import ArgumentParser

from django.core.management import get_commands, load_command_class

from meatproxy_site.cli.parsers import declared


def parsers() -> dict[str, ArgumentParser]:
    """Every verb of ours, by name."""
    found = {
        verb: load_command_class(app, verb).create_parser("meat-proxy", verb)
        for verb, app in get_commands().items()
        if not app.startswith(("django", "axes"))
    }
    quick = {name: verb.parser(name) for name, verb in declared().items()}
    return dict(sorted({**found, **quick}.items()))


def text() -> str:
    rows = (f"  {verb:<14}{(parser.description or '').splitlines()[0]}" for verb, parser in parsers().items())
    bare = "With no verb, it shows what needs you and what is new."
    return "\n".join(["usage: meat-proxy [VERB] [--help]", "", bare, "", *rows, "", "example:", "  meat-proxy demo"])
