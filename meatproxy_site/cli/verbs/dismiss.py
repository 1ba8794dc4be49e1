"""Take an ask off the list, as the human. The agent is sent nothing."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import human, shell, work_list

EXAMPLE = "meat-proxy dismiss codex@ember --ask-at 2026-03-01T14:02:11.482913Z"


def add_arguments(parser: ArgumentParser) -> None:
    work_list.add_which_ask(parser)
    shell.add_json(parser)


def run(options: Namespace) -> None:
    outcome = human.call("dismiss", "asks/dismiss", {"session": options.session, "ask_at": options.ask_at})
    shell.show(shell.as_json(outcome) if options.json else f"Dismissed {outcome['name']}'s ask.")
