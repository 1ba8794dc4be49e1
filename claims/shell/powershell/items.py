"""Rules for the cmdlets that change files. Each runs the program that does the same."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.powershell.listings import beneath
from claims.shell.powershell.parameters import Given
from claims.shell.powershell.values import Stream, Value, lines_of, slashed


@dataclass(frozen=True)
class Saves:
    """Writes its value or its input to its paths, like `Set-Content`."""

    appends: bool = False

    def __call__(self, call: Call, given: Given) -> Stream:
        paths = [path for path in given.paths(call) if given.wants(path)]
        if not given.paths(call) and given["value"]:
            paths = given.items(call)
        if self.appends or given.has("append"):
            call.writes(paths)
        elif given.has("noclobber"):
            call.run(["touch", "--", *paths])
        else:
            replace(call, stdin=lambda: lines_of(given["value"] or given.input())).run(["tee", "--", *paths])
        return given.input


@dataclass(frozen=True)
class SavesTo:
    """Writes the file that a parameter names, like `Invoke-WebRequest -OutFile`."""

    parameter: str

    def __call__(self, call: Call, given: Given) -> None:
        call.writes(map(slashed, given[self.parameter]))


def chosen(call: Call, given: Given) -> Value:
    """With a filter, `-Recurse` means the files further down that pass it, and not the whole folder."""
    paths = given.items(call)
    if given.is_choosy and given.has("recurse"):
        tops = [path for path in paths if given.wants(path) or not given["exclude"] or given["include"]]
        return [path for top in tops for path in beneath(call, top) if given.wants(path) and not call.is_folder(path)]
    return [path for path in paths if given.wants(path) or UNKNOWN in path]


def clear(call: Call, given: Given) -> None:
    call.writes(chosen(call, given))


def remove(call: Call, given: Given) -> None:
    call.run(["rm", "-r", "--", *chosen(call, given), *map(slashed, given.rest)])


def move(call: Call, given: Given) -> None:
    call.run(["mv", "--", *chosen(call, given), given.path("destination") or "."])


def copy(call: Call, given: Given) -> None:
    is_whole = given.has("recurse") and not given.is_choosy
    if given.has("recurse") and given.is_choosy:
        call.may_write_more()
        call.writes([given.path("destination") or "."])
    sources = [path for path in given.items(call) if is_whole or (given.wants(path) and not call.is_folder(path))]
    call.run(["cp", "--", *sources, given.path("destination") or "."])


def rename(call: Call, given: Given) -> None:
    for path in given.items(call):
        call.run(["mv", "-T", "--", path, str(PurePosixPath(path).parent / given.path("newname"))])


def new(call: Call, given: Given) -> None:
    """Without `-Force` it leaves alone what is there."""
    paths = [*map(slashed, given["path"])] or ["."]
    paths = [f"{path}/{given.path('name')}" for path in paths] if given["name"] else paths
    if (given.path("itemtype") or given.path("type")).lower().startswith("d"):
        call.run(["mkdir", "--", *paths])
    elif given.has("force"):
        call.note("write", (call.path(path, follow=not given["target"]) for path in paths))
    else:
        call.run(["touch", "--", *paths])


def new_folder(call: Call, given: Given) -> None:
    new(call, replace(given, named=given.named | {"itemtype": ["directory"]}))


def expand(call: Call, given: Given) -> None:
    call.may_write_more()
    for archive in filter(None, map(call.path, given.items(call))):
        names = [slashed(name) for name in call.view.disk.zipped(archive)]
        inside = call.inside(given.path("destinationpath") or archive.stem)
        inside.run(["tee" if given.has("force") else "touch", "--", *(name for name in names if name[-1:] != "/")])
