"""Reserve files or folders, all or none, so that other agents' edits are denied.

Claim again to extend.
"""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy claim --me claude src/auth README.md"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="absolute, or relative to the working directory")
    shell.add_common(parser)
    parser.add_argument("--minutes", type=float, help="how long the claim lasts (default: 20, at most 240)")
    shell.add_timeout(parser, "in line for paths that are taken", default=0)


def run(options: Namespace) -> None:
    given = shell.given(options, "minutes", "timeout")
    shell.run("claim", options, waits=options.timeout, paths=shell.absolute(options.paths), **given)
