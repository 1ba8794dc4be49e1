"""The parser against bash itself."""

import random
import subprocess

from claims.shell.syntax.parser import Parser, lines_of
from claims.shell.syntax.scanner import Unreadable
from tests.support.claims.project import cases

COMMANDS = cases("harmful", "harmful, not run", "harmless", "harmless, not run")
NESTINGS = [
    "{{ {}\n}}",
    "( {}\n)",
    'x="$( {}\n)"',
    "if {}\nthen :; fi",
    "time while {}\ndo :; done > log",
    "case x in (a|b) {}\n;; esac",
    "function f {{\n{}\n}}",
    "cat <( {}\n) | cat",
]


def is_read_whole(text):
    parser = Parser(text, lambda: None)
    try:
        while parser.at < len(text):
            parser.line()
    except Unreadable:
        return False
    return True


def is_bash(text):
    return subprocess.run(["bash", "-n", "-c", text], capture_output=True).returncode == 0


def mutations(count):
    chance = random.Random(1)
    for _ in range(count):
        text = chance.choice(NESTINGS).format(chance.choice(COMMANDS))
        at = chance.randrange(len(text))
        yield (
            text[:at]
            + chance.choice(["", *"\n;&|()<>{}'\"`$\\# ", "$(", "${", "<<", "&&"])
            + text[at + chance.randrange(3) :]
        )


def test_every_command_of_the_table_is_read_whole_inside_any_other():
    nested = [nesting.format(command) for nesting in NESTINGS for command in COMMANDS]
    assert [text for text in nested if not is_read_whole(text) and is_bash(text)] == []


def test_whatever_bash_accepts_is_read_whole_and_the_rest_is_salvaged():
    unread = [text for text in mutations(1000) if not is_read_whole(text)]
    # Bash looks inside `$((` only when it runs it.
    assert [text for text in unread if is_bash(text) and "$((" not in text] == []
    assert all(list(lines_of(text, lambda: None)) for text in unread)
