"""Rules for commands that run other commands."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from claims.shell.call import Call, Rule
from claims.shell.commands.files import Formats
from claims.shell.commands.listings import which
from claims.shell.effects import UNKNOWN, Output, unknown

# `su -c LINE`, `script -qc LINE`, `nix-shell --run LINE`
TAKES_A_LINE = re.compile(r"-[a-z]{0,3}[cx]|--(?:run|command|cmd|exec|execute|shell)")
# After one of these, the words are packages or topics.
NAMES_FOLLOW = re.compile("install|uninstall|add|remove|upgrade|search|info|show|help|explain")
# As a program, one of these leads to nothing. More likely it is a value, as in `wrapper --env test COMMAND`.
EVERYDAY_WORD = re.compile(
    r"test|true|false|set|date|file|tree|stat|sleep|wait|exec|source|help|info|gcp|open|print|where|\."
)
XARGS_VALUED = "-I -J -R -S -n -P -L -d -s -E -a --max-args --max-procs --delimiter --arg-file"
PRINTER = re.compile("echo|printf|e?grep|rg|man|which|type")


@dataclass(frozen=True)
class Runs:
    """Runs the rest of its words as a command, like `sudo` or `uv run`."""

    valued: str = ""
    skip: int = 0  # Operands of its own, such as the seconds of `timeout`.
    chdir: str = ""
    unless: str = ""
    script: str = ""  # Options whose value is a command line, such as the `-c` of `flock`.
    own: str = ""  # First words that name no program, such as the `install` of `pnpm install`.

    def __call__(self, call: Call) -> Output | None:
        options = call.options(f"{self.valued} {self.chdir} {self.script}", leading=True)
        if line := options.last(self.script):
            return call.script(f"{line} {shlex.join(options.operands)}")
        if options.has(self.unless) or set(options.operands[:1]) & set(self.own.split()):
            call.may_write_more()
            return None
        words, variables = options.operands[self.skip :], dict(call.variables)
        while words and "=" in words[0]:
            name, _, variables[name] = words.pop(0).partition("=")
        return replace(call, variables=variables).inside(options.last(self.chdir)).run(words)


def shell(call: Call) -> Output | None:
    options = replace(call, words=[re.sub(r"^\+(?=\w+$)", "-", word) for word in call.words]).options(
        "-o -O --rcfile --emulate", leading=True
    )
    if options.has("-n"):
        return None
    if options.has("-c") and options.operands:
        script, *arguments = options.operands
        return replace(call, variables={**call.variables, "0": [*arguments, UNKNOWN][0]}).script(script, arguments[1:])
    if options.operands and not options.has("-s"):
        return source(replace(call, words=options.operands))
    return replace(call, stdin=unknown).script(call.stdin(), options.operands)


def source(call: Call) -> Output | None:
    """A script file is read only if this same command spells it out."""
    call.may_write_more()
    if call.words and (call.words[0] in ("-", "/dev/stdin") or call.path(call.words[0]) in call.earlier.written):
        return replace(call, stdin=unknown).script(call.contents(call.words[0])(), call.words[1:])
    return call.run([UNKNOWN, *call.words[1:]])


def command(call: Call) -> Output | None:
    return which(call) if call.options(leading=True).has("-v -V") else Runs()(call)


def runs_lines(call: Call) -> None:
    """Takes whole command lines among its words, like `watch` and `tmux`."""
    for word in call.words:
        if " " in word:
            call.script(word)
    call.run([UNKNOWN, *call.words])


def parallel(call: Call) -> None:
    call.may_write_more()
    words = call.options("-j --jobs -P -n -N", leading=True).operands
    split_at = words.index(":::") if ":::" in words else len(words)
    line = " ".join(words[:split_at])
    for item in words[split_at + 1 :] or call.stdin().splitlines():
        given = shlex.quote(item) if line else item
        replace(call, stdin=unknown).script(line.replace("{}", given) if "{}" in line else f"{line} {given}")


def xargs(call: Call) -> Output | None:
    options = call.options(XARGS_VALUED, attached="-i", leading=True)
    text = UNKNOWN if options.has("-a --arg-file") else call.stdin()
    call, placeholder = replace(call, stdin=unknown), options.last("-I -i --replace")
    if placeholder is not None:
        for line in text.splitlines():
            call.run([word.replace(placeholder or "{}", line) for word in options.operands])
    elif options.operands:
        items = text.splitlines() if options.has("-0 --null -d --delimiter") else split(text)
        words, marker = options.operands, options.last("-J")  # BSD's puts them all in the place of that word.
        at = words.index(marker) if marker in words else len(words)
        return call.run([*words[:at], *(items or [UNKNOWN]), *words[at + 1 :]])
    return None


def split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return [UNKNOWN]


def unknown_program(call: Call, rule_for: Callable[[list[str]], Rule | None]) -> None:
    """A program that is not in the table may run the rest of its words, as `rtk git reset --hard` does.

    The first word that names a known program starts the command, so what `echo` or `grep` is given stays text.
    """
    call.may_write_more()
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
