"""Replace your whole entry in the work list, ask included."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell, work_list
from rooms.home.refused import Refused

EXAMPLE = "meat-proxy report --me codex --task 'Add the rate limiter' --status working --ticket ENG-12"
LABELS = {
    "repository": "the repository that the work is in",
    "branch": "the branch that the work is on",
    "ticket": "only the key, such as ENG-12 or repo#7",
    "lane": "the stream of work, such as api",
    "stage": "how far it is, such as REVIEW",
    "role": "main, lead or worker",
}


def add_arguments(parser: ArgumentParser) -> None:
    shell.add_common(parser)
    parser.add_argument("--task", required=True, help="what you are working on, in one line; - reads stdin")
    parser.add_argument("--status", required=True, help=work_list.STATUSES)
    parser.add_argument("--detail", default="", help="more about it; - reads stdin")
    for name, meaning in LABELS.items():
        parser.add_argument(f"--{name}", help=meaning)
    parser.add_argument("--ask-text", default="", metavar="TEXT", help="what you need from a person; - reads stdin")
    work_list.add_ask(parser, "ask-")


def run(options: Namespace) -> None:
    written = (options.task, options.detail, options.ask_text)
    if written.count("-") > 1:
        raise Refused("only one of --task, --detail and --ask-text can read stdin. Write the others out.")
    task, detail, text = map(shell.text_of, written)
    if (ask := work_list.ask(options)) and not text.strip():
        raise Refused("the ask has no text. Add --ask-text, or leave out the other --ask flags.")
    labels = {name: getattr(options, name) for name in ("status", *LABELS)}
    shell.run("session_update", options, task=task, detail=detail, ask={"text": text, **ask}, **labels)
