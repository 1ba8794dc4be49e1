"""List the agents in this repository's room, with what each reports."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell, work_list

EXAMPLE = "meat-proxy who --status blocked"


def add_arguments(parser: ArgumentParser) -> None:
    shell.add_room(parser)
    work_list.add_filters(parser)
    shell.add_json(parser)


def run(options: Namespace) -> None:
    shell.run("who", options, **work_list.filters(options))
