"""Rules for commands that apply a patch: a unified diff, or that of `apply_patch`."""

import re
from collections.abc import Iterator

from claims.guard import patch_headers
from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.syntax.scanner import c_unescaped

# The two names above a file's hunks, in a unified or a context diff.
NAMES = re.compile(r"^(?:---|\*\*\*) ([^\t\r\n]++).*+\n(?:\+\+\+|---) ([^\t\r\n]++)", re.MULTILINE)
# Git's header is all there is for a binary file, an empty one or a plain rename.
GIT_NAMES = re.compile(r"""^diff --git ("?a/[^\r\n]{1,1024}?) ("?b/[^\r\n]++)""", re.MULTILINE)
COPIED = re.compile(r"^copy from ([^\r\n]++)", re.MULTILINE)


def apply_patch(call: Call) -> None:
    call.may_write_more()
    text = "\n".join(call.words) if any("***" in word for word in call.words) else call.stdin()
    write(call, patch_headers.paths_in(text))


def patch(call: Call) -> None:
    call.may_write_more()
    options = call.options(
        "-p --strip -i --input -d --directory -o --output -r -F -B -D -V -z", flags="--dry-run --check"
    )
    call = call.inside(options.last("-d --directory"))
    if options.has("--dry-run -C --check -o --output"):
        call.writes(options.all("-o --output"))
    elif options.operands:
        call.writes(options.operands[:1])
    else:
        write(call, list(patched(call, options.all("-i --input"), options.last("-p --strip"))))


def patched(call: Call, files: list[str], strip: str | None) -> Iterator[str]:
    """The names that diffs change. They are read from `files`, or else from the input."""
    diff = "\n".join(call.contents(word)() for word in files or ["-"])
    names = [old if new == "/dev/null" else new for old, new in NAMES.findall(diff)]
    copied = set(COPIED.findall(diff))
    names += [name for pair in GIT_NAMES.findall(diff) for name in pair if name[2:] not in copied]
    for name in dict.fromkeys(names):
        parts = unquoted(name).split("/")
        kept = parts[-1:] if strip is None else parts[int(strip) :] if re.fullmatch("[0-9]{1,3}", strip) else [UNKNOWN]
        yield "/".join(kept)


def write(call: Call, names: list[str]) -> None:
    """Those that are claimed come first, so that they are found however long the patch is."""
    claimed, here = call.view.claimed, call.cwd
    call.writes(sorted(names, key=lambda name: not claimed.covers(name if name[:1] == "/" else f"{here}/{name}")))


def unquoted(name: str) -> str:
    """A file's name as git prints it."""
    return c_unescaped(name[1:-1]) if name.startswith('"') else name
