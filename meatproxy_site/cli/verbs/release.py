"""Free some of your claims, or all of them."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy release --me claude src/auth"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="absolute, or relative to the working directory")
    shell.add_common(parser)


def run(options: Namespace) -> None:
    shell.run("release", options, paths=shell.absolute(options.paths))
