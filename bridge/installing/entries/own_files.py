"""A file among a client's settings that is ours from its first line to its last."""

from collections.abc import Callable
from pathlib import Path

from bridge.installing.settings_files.formats import WHOLE, Settings
from bridge.installing.settings_files.parts import Part

SIGNATURE = "Written by `meat-proxy install`, which replaces any edits."


def part(name: str, file: Path, text: Callable[[], str], comment: str = "# {}") -> Part:
    """`comment` is how the file's language writes one. It ends with the signature, by which we know it for ours."""

    def add(found: Settings) -> None:
        if SIGNATURE not in found.get("text", SIGNATURE):
            raise ValueError(f"it is someone else's {name} of the same name, which would have to be moved away")
        found["text"] = f"{text()}\n{comment.format(SIGNATURE)}\n"

    def remove(found: Settings) -> None:
        if SIGNATURE in found.get("text", ""):
            found.clear()

    return Part(name, file, WHOLE, add, remove)
