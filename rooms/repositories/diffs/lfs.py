"""Files that Git LFS keeps. Git has only a pointer to each, and the filter that makes one is never run here."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rooms.repositories.diffs.shadow import Shadow

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"


def is_used(view: Shadow) -> bool:
    return (view.checkout.repository / "lfs").is_dir()


def among(view: Shadow, paths: Iterable[str]) -> set[str]:
    if not is_used(view):
        return set()
    asked = "".join(f"{path}\0" for path in paths)
    fields = view.ask_original("check-attr", "-z", "--stdin", "filter", given=asked).split("\0")
    return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value == "lfs"}


def pass_over_unchanged(view: Shadow, paths: Iterable[str]) -> None:
    """Of these readable files. One that was merely touched differs from its pointer, and would count as edited."""
    if not (kept := among(view, paths)):
        return
    entries = (entry.partition("\t") for entry in view.names("ls-files", "--stage"))
    ids = {path: facts.split()[1] for facts, _, path in entries}
    same = [path for path in kept if _is_pointed_to(view.root / path, ids[path])]
    view.git("update-index", "-z", "--assume-unchanged", "--stdin", given=same)


def _is_pointed_to(file: Path, blob_id: str) -> bool:
    if file.is_symlink():
        return False
    with suppress(OSError), file.open("rb") as content:
        pointer = POINTER.format(hashlib.file_digest(content, "sha256").hexdigest(), content.tell())
        blob = f"blob {len(pointer)}\0{pointer}".encode()
        return blob_id in (hashlib.sha1(blob, usedforsecurity=False).hexdigest(), hashlib.sha256(blob).hexdigest())
    return False
