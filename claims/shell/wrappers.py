"""A program that is not in the table may run the rest of its words, as `rtk git reset --hard` does."""

import re
from collections.abc import Callable

from claims.shell.call import Call, Rule
from claims.shell.files import Formats

# `su -c LINE`, `script -qc LINE`, `nix-shell --run LINE`
TAKES_A_LINE = re.compile(r"-[a-z]{0,3}[cx]|--(?:run|command|cmd|exec|execute|shell)")
# After one of these, the words are packages or topics.
NAMES_FOLLOW = re.compile("install|uninstall|add|remove|upgrade|search|info|show|help|explain")
# As a program, one of these leads to nothing. More likely it is a value, as in `wrapper --env test COMMAND`.
EVERYDAY_WORD = re.compile(r"test|true|false|set|date|file|tree|stat|sleep|wait|exec|source|help|info|\.")
PRINTER = re.compile("echo|printf|e?grep|rg|man|which|type")


def look_inside(call: Call, rule_for: Callable[[list[str]], Rule | None]) -> None:
    """The first word that names a known program starts the command, so what `echo` or `grep` is given stays text."""
    call.shrug()
    words, is_settled = list(call.words), False
    for at, word in enumerate(words):
        call.view.spend()
        before = words[at - 1] if at else ""
        option, _, value = word.partition("=")
        if " " in word and TAKES_A_LINE.fullmatch(before):
            call.script(word)
        elif " " in value and TAKES_A_LINE.fullmatch(option):
            call.script(value)
        elif is_settled and before != "--":
            continue
        elif " " in word.strip() and not before.startswith("-"):
            if word.startswith("cd ") or rule_for(word.split()[:2]):  # Otherwise it is a sentence.
                call.script(word)
        elif word == "--help" or (NAMES_FOLLOW.fullmatch(word) and not before.startswith("-")):
            return
        elif not EVERYDAY_WORD.fullmatch(word) and (rule := rule_for(words[at : at + 2])):
            if isinstance(rule, Formats) and len(before) > 2 and before.startswith("--") and "=" not in before:
                continue  # As in `report --formatter black src`.
            call.run(words[at:])
            if PRINTER.fullmatch(word):
                return
            is_settled = before == "--" or not before.startswith("-")  # Else it may be the option's value.
