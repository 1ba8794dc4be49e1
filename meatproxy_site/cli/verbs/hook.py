"""Answer a client's hook: payload on stdin, verdict on stdout. It always exits 0."""

from argparse import ArgumentParser

from bridge import hook
from rooms.home.config import config
from rooms.home.refused import Refused

EXAMPLE = "meat-proxy hook claude < payload.json"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("client", choices=["claude", "codex"])


def main(arguments: list[str]) -> int:
    """Bad arguments and bad settings are passed over in silence: argparse would exit 2, which denies the edit."""
    if {"-h", "--help"} & set(arguments):
        from meatproxy_site.cli.parsers import parser_of
        from meatproxy_site.cli.verbs import hook as verb

        parser_of("hook", verb).print_help()
        return 0
    try:
        if config().server_url:
            from bridge import remote_hook

            return hook.main(str(config().home), arguments[:1], remote_hook.post)
        return hook.main(str(config().home), arguments[:1])
    except Refused:
        return 0
