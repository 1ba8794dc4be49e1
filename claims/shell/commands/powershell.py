"""PowerShell, as far as it looks like bash: programs, pipes, redirections and the cmdlets that change files."""

from dataclasses import dataclass

from claims.shell.call import Call
from claims.shell.effects import Output

PATH_PARAMETERS = ("-path", "-literalpath", "-filepath")
OTHER_VALUED = ("-destination", "-newname", "-value", "-encoding", "-itemtype", "-erroraction", "-inputobject")
AS_BASH = str.maketrans({"\\": "/", "`": "\\"})


def powershell(call: Call) -> Output | None:
    call.may_write_more()
    lowered = [word.lower() for word in call.words]
    start = next((at + 1 for at, word in enumerate(lowered) if word in ("-c", "-command")), len(lowered))
    return call.script(" ".join(call.words[start:]).translate(AS_BASH))


@dataclass(frozen=True)
class Cmdlet:
    """Does to its path what a program does, with the `-Destination` after it if it `has_target`."""

    like: str
    has_target: bool = False

    def __call__(self, call: Call) -> None:
        named, positional, words = {}, [], iter(call.words)
        for word in words:
            if word.lower() in PATH_PARAMETERS + OTHER_VALUED:
                named[word.lower()] = next(words, "")
            elif word.lower() == "-whatif":
                return
            elif not word.startswith("-"):
                positional.append(word)
        paths = [*(named[name] for name in PATH_PARAMETERS if name in named), *positional]
        target = [named.get("-destination") or named.get("-newname") or "".join(paths[1:2])] * self.has_target
        call.run([*self.like.split(), "--", *"".join(paths[:1]).split(","), *target])
