"""The methods of .NET that change files, and those that work out their paths."""

import re
from pathlib import Path

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.powershell.values import Value, boolean, slashed, unknown
from claims.shell.view import MAX_WORD

WRITES = re.compile(r"file::(?:writeall\w+|append\w+|create(?:text)?|openwrite)|streamwriter::new")
# Any other class or method may write files.
READS = re.compile(r"(?:math|string|regex|convert|datetime|\w*encoding|path|console)::\w+|\w+::(?:read|get|exists)\w*")


def static(call: Call, kind: str, method: str, arguments: list[str]) -> Value:
    """`[IO.File]::Delete(path)`. A relative path starts where PowerShell did, whatever `Set-Location` has done."""
    name = f"{kind.strip('[]').rpartition('.')[2]}::{method}"
    match [name, *map(slashed, arguments)]:
        case [_, path, *_] if WRITES.fullmatch(name):
            call.writes([path])
        case ["file::delete" | "directory::delete", path, *_]:
            call.run(["rm", "-r", "--", path])
        case ["file::move" | "file::replace" | "directory::move", source, target, *_]:
            call.run(["mv", "-T", "--", source, target])
        case ["file::copy", _, target, *_]:
            call.writes([target])
        case ["file::open" | "filestream::new", path, mode, *_] if re.search("(?i)create|append|truncate", mode):
            call.writes([path])
        case ["file::readalltext", path, *_]:
            return [call.contents(path)()]
        case ["path::combine" | "path::join", *parts]:
            return [str(Path(*parts))]
        case ["path::getfullpath" | "fileinfo::new" | "directoryinfo::new", path]:
            return [str(call.path(path) or UNKNOWN)]
        case _ if not READS.fullmatch(name):
            call.may_write_more()
    return unknown()


def of_item(call: Call, item: str, method: str, arguments: list[str]) -> Value:
    """A method of a file or of a text."""
    match [method, *arguments]:
        case ["delete", *_]:
            return static(call, "file", method, [item])
        case ["moveto" | "copyto", target, *_]:
            return static(call, "file", method.removesuffix("to"), [item, target])
        case ["save", path]:  # An XML document's
            call.writes([slashed(path)])
        case _ if UNKNOWN in item + "".join(arguments):
            pass
        case ["tostring"]:
            return [item]
        case ["trim"]:
            return [item.strip()]
        case ["replace", old, new] if old and len(item + new) <= MAX_WORD:
            return [item.replace(old, new)]
        case ["contains", text]:
            return boolean(text in item)
        case ["startswith" | "endswith", text]:
            return boolean(item.startswith(text) if method == "startswith" else item.endswith(text))
    return unknown()
