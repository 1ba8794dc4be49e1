"""Declaring a verb and its arguments."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from meatproxy_site.cli.verbs import MODULES
from rooms.home import limits

# Left to find the terminal's width, argparse imports shutil and three compression modules on every run of a verb.
HELP_WIDTH = 78


class Unsaid(str):
    """A default, as opposed to the same words typed."""

    __slots__ = ()


THIS_REPOSITORY = Unsaid(".")

Argument = Callable[[Any], object]  # Adds itself to a parser, or to a group of one.
Run = Callable[[Namespace], int | None]
Parse = Callable[[ArgumentParser, list[str]], Namespace]


class QuickVerb(NamedTuple):
    run: Run
    example: str
    arguments: tuple[Argument, ...]
    parse: Parse

    def parser(self, name: str) -> ArgumentParser:
        parser = ArgumentParser(
            prog=f"meat-proxy {name}",
            description=(self.run.__doc__ or "").replace("\n    ", "\n"),  # `inspect` is too slow to import.
            epilog=f"example:\n  {self.example}",
            formatter_class=partial(RawDescriptionHelpFormatter, width=HELP_WIDTH),
        )
        for add in self.arguments:
            add(parser)
        return parser


_declared: dict[str, QuickVerb] = {}


def verb(example: str, *arguments: Argument, parse: Parse = ArgumentParser.parse_args) -> Callable[[Run], Run]:
    """Declare a function as the verb of its name. Its docstring is the help, and it may return an exit code."""

    def declare(run: Run) -> Run:
        _declared[run.__name__.removesuffix("_")] = QuickVerb(run, example, arguments, parse)
        return run

    return declare


def find(name: str) -> QuickVerb | None:
    for module, names in MODULES.items():
        if name in names:
            import_module(f"meatproxy_site.cli.verbs.{module}")
    return _declared.get(name)


def declared() -> dict[str, QuickVerb]:
    return {name: found for names in MODULES.values() for name in names if (found := find(name))}


def argument(*names: str, **settings: Any) -> Argument:
    """Takes what `ArgumentParser.add_argument` takes."""
    return lambda parser: parser.add_argument(*names, **settings)


def one_of(*arguments: Argument, required: bool = False) -> Argument:
    def add_all(parser: ArgumentParser) -> None:
        group = parser.add_mutually_exclusive_group(required=required)
        for add in arguments:
            add(group)

    return add_all


def room_flag(default: str | None = THIS_REPOSITORY, without: str = "this repository") -> Argument:
    return argument("--room", default=default, help=f"a repository's path or a short name (default: {without})")


def timeout_flag(purpose: str, default: float = limits.DEFAULT_WAIT_S) -> Argument:
    meaning = f"how long to wait {purpose} (default: {default}, at most {limits.MAX_WAIT_S})"
    return argument("--timeout", type=float, default=default, metavar="SECONDS", help=meaning)


def message_id(written: str) -> int:
    """12, or #12 as messages show it."""
    return int(written.strip().removeprefix("#"))


ME = argument("--me", metavar="NAME", help="your name in the room (default in a chat's shell: its own name and room)")
ROOM = room_flag()
JSON = argument("--json", action="store_true", help="print JSON instead of text")
