"""What a shell keeps from one command to the next, and the builtins that change it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.words import BETWEEN_ITEMS


@dataclass(kw_only=True)
class State:
    cwd: Path | None
    variables: dict[str, str] = field(default_factory=dict)
    pushed: tuple[Path | None, ...] = ()
    traps: list[str] = field(default_factory=list)
    succeeded: bool | None = None  # The last command, where that is plain.
    has_exited: bool = False

    def builtin(self, name: str, call: Call) -> bool:
        """Carry out a command that changes the shell itself. False for any other."""
        match [name, *call.words]:
            case ["cd" | "chdir" | "pushd", *_]:
                self.pushed += (self.cwd,) if name == "pushd" else ()
                self.change_folder(call)
            case ["popd", *_]:
                self.move_to(self.pushed[-1] if self.pushed else None)
                self.pushed = self.pushed[:-1]
            case ["mapfile" | "readarray", *_, array]:
                self.variables[array] = BETWEEN_ITEMS.join(call.stdin().splitlines())
            case ["read" | "unset", *names]:
                self.variables.update(dict.fromkeys(names, UNKNOWN))
            case ["set", "--", *arguments]:
                self.set_arguments(numbered(arguments))
            case ["shift", *count]:
                items = self.variables.get("@", UNKNOWN).split(BETWEEN_ITEMS)
                self.set_arguments({} if count or UNKNOWN in items else numbered(items[1:]))
            case ["trap", script, _, *_]:
                self.traps.append(script)
            case ["true" | "false", *_]:
                self.succeeded = name == "true"
            case ["exit", *_]:
                self.has_exited = True
            case _:
                return False
        return True

    def change_folder(self, call: Call) -> None:
        """If it fails, what follows runs where the shell was."""
        target = next(iter(call.options().operands), self.variables["HOME"])
        folder = call.path(self.variables.get("OLDPWD", UNKNOWN) if target == "-" else target)
        if folder and (call.view.disk.is_folder(folder) or folder in call.earlier.new_folders):
            self.succeeded = True
        elif folder and call.effects.only_reads and not call.earlier.new_repositories:
            self.succeeded = False
            return
        self.move_to(folder)

    def arguments(self) -> dict[str, str]:
        return {name: value for name, value in self.variables.items() if name.isdecimal() or name == "@"}

    def set_arguments(self, arguments: dict[str, str]) -> None:
        for name in self.arguments():
            del self.variables[name]
        self.variables |= arguments

    def move_to(self, folder: Path | None) -> None:
        self.variables.update(OLDPWD=str(self.cwd or UNKNOWN), PWD=str(folder or UNKNOWN))
        self.cwd = folder

    @contextmanager
    def may_not_run(self) -> Iterator[None]:
        """What a branch changes about the shell is unknown after it, since it may not have run."""
        cwd, variables = self.cwd, dict(self.variables)
        yield
        self.succeeded, self.has_exited = None, False
        self.cwd = cwd if self.cwd == cwd else None
        self.variables = {name: was if variables.get(name) == was else UNKNOWN for name, was in self.variables.items()}


def numbered(arguments: list[str]) -> dict[str, str]:
    return {"@": BETWEEN_ITEMS.join(arguments)} | {str(at): value for at, value in enumerate(arguments, start=1)}
