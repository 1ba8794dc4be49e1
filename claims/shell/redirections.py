"""A command's redirections: the files that they write, and the input that they give it."""

from collections.abc import Callable, Sequence

from claims.shell.call import Call
from claims.shell.effects import Output, unknown
from claims.shell.syntax.tree import Redirect
from claims.shell.words import Words

WRITING = {">", ">>", ">|", "&>", "&>>", ">&", "<>"}


def redirected(redirects: Sequence[Redirect], call: Call, words: Words, run: Callable[[Output], Output]) -> Output:
    """Note what is written, and `run` the command with its input."""
    stdin, saved_in = call.stdin, None
    for each in redirects:
        if each.operator.startswith("<<"):
            stdin = (words.value(each.target) + "\n" * (each.operator == "<<<")).__str__
            continue
        files = words.fields(each.target)
        if each.operator not in WRITING:
            stdin = call.contents(files[0]) if files else unknown
        elif len(files) == 1 and not (each.operator == ">&" and files[0].rstrip("-0123456789") == ""):
            call.writes(files)
            if each.operator in (">", ">|") and each.descriptor in ("", "1"):
                saved_in = files[0]
    output = run(stdin)
    if saved_in:
        call.saves(saved_in, output)
    return output
