"""A diff as text: whole for `git apply`, or in pages for a model. Neither holds anything that acts on a terminal."""

from collections.abc import Iterable, Iterator
from typing import Any

from rooms.repositories.diffs.files import File, shown_name, visible
from rooms.repositories.diffs.reading import Diff

# A longer line was written by a program, and would crowd the rest out of a page.
LINE_CHARACTERS = 2_000


def summary(diff: Diff) -> str:
    """Such as `3 files, +10 -2, since main at 1a2b3c4`."""
    count = len(diff.files)
    files = f"{count:,} file{'s' * (count != 1)}, +{diff.added:,} -{diff.removed:,}," if count else "no changes"
    others = f", without {diff.left_out:,} of other work" if diff.left_out else ""
    return shown_name(f"{files} since {diff.since}{others}")


def row(file: File) -> str:
    name = f"{file.old_name} -> {file.name}" if file.old_path else file.name
    facts = f"{file.unshown}, not shown" if file.unshown else f"+{file.added} -{file.removed}"
    return f"{file.status} {name} ({', '.join(filter(None, (facts, file.remark)))})"


def data(diff: Diff) -> dict[str, Any]:
    files = [
        {
            "path": file.name,
            "old_path": file.old_name or None,
            "status": file.status.value,
            "added": file.added,
            "removed": file.removed,
            "not_shown": file.unshown and file.unshown.value,
        }
        for file in diff.files
    ]
    where = {"checkout": shown_name(str(diff.checkout)), "branch": diff.branch or None}
    return where | {"base": diff.span.start, "base_branch": diff.base.branch or None, "files": files}


def unified(diff: Diff) -> str:
    """`git apply` passes over the lines that begin with `#`."""
    listed = (f"# {row(file)}\n" for file in diff.files if file.unshown)
    return "".join([*listed, *(_patch(file, diff.encoded.get(file.path)) for file in diff.files)])


def _patch(file: File, encoded: str | None) -> str:
    if not encoded:
        return visible(file.patch)
    lines = [f"{file.name} has characters that cannot be printed, so its patch is encoded below. It reads:"]
    lines += visible(file.patch).split("\n")[:-1]
    return "".join(f"# {line}\n" for line in lines) + encoded


def pages(heading: str, files: list[File], page_bytes: int) -> list[str]:
    """The list of files comes first. A file that fits on a page is never split."""
    blocks = [("", [heading, *map(row, files)])]
    blocks += [(f"(the rest of {file.name})", list(_lines(file))) for file in files if file.patch]
    done: list[list[str]] = [[]]
    used = 0
    for continued, lines in blocks:
        if used + (size := _size(lines)) > page_bytes >= size:
            done.append([])
            used = 0
        for number, line in enumerate(lines):
            if used + _size([line]) > page_bytes:
                done.append([continued] if number and continued else [])
                used = _size(done[-1])
            done[-1].append(line)
            used += _size([line])
    return ["\n".join(page) for page in done]


def _lines(file: File) -> Iterator[str]:
    for line in visible(file.patch).replace("\r\n", "\n").split("\n")[:-1]:
        if not line.startswith("index "):
            yield cut(line)


def cut(line: str) -> str:
    more = len(line) - LINE_CHARACTERS
    return f"{line[:LINE_CHARACTERS]} [{more:,} more characters]" if more > 0 else line


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
