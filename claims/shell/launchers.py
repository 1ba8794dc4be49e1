"""Rules for commands that run other commands."""

import shlex
from dataclasses import dataclass, replace

from claims.shell.call import Call, Output, unknown
from claims.shell.effects import UNKNOWN


@dataclass(frozen=True)
class Runs:
    """Runs the rest of its words as a command, like `sudo` or `uv run`."""

    valued: str = ""
    skip: int = 0  # Operands of its own, such as the seconds of `timeout`.
    chdir: str = ""
    unless: str = ""
    own: str = ""  # First words that name no program, such as the `install` of `pnpm install`.

    def __call__(self, call: Call) -> Output | None:
        options = call.options(f"{self.valued} {self.chdir}", leading=True)
        if options.has(self.unless) or set(options.operands[:1]) & set(self.own.split()):
            call.shrug()
            return None
        words, variables = options.operands[self.skip :], dict(call.variables)
        while words and "=" in words[0]:
            name, _, variables[name] = words.pop(0).partition("=")
        return replace(call, variables=variables).inside(options.last(self.chdir)).run(words)


def shell(call: Call) -> Output | None:
    options = call.options("-o -O --rcfile", leading=True)
    if options.has("-n"):
        return None
    if options.has("-c") and options.operands:
        script, *arguments = options.operands
        numbered = {str(number): value for number, value in enumerate(arguments)}
        return call.run_script(replace(call, variables={**call.variables, **numbered}), script)
    if options.operands and not options.has("-s"):
        call.shrug()
        return None
    return call.run_script(replace(call, stdin=unknown), call.stdin())


def xargs(call: Call) -> Output | None:
    options = call.options("-I -n -P -L -d -s -E -a --max-args --max-procs --delimiter --arg-file", leading=True)
    text = UNKNOWN if options.has("-a --arg-file") else call.stdin()
    call, placeholder = replace(call, stdin=unknown), options.last("-I")
    if placeholder:
        for line in text.splitlines():
            call.run([word.replace(placeholder, line) for word in options.operands])
    elif options.operands:
        items = text.splitlines() if options.has("-0 --null -d --delimiter") else split(text)
        return call.run([*options.operands, *(items or [UNKNOWN])])
    return None


def split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return [UNKNOWN]
