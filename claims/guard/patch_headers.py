"""The files that an `apply_patch` text names. It comes through the tool of that name, and through the shell."""

import re

HEADER = re.compile(r"^[ \t]*+\*\*\* (?:Add File|Update File|Delete File|Move to): ?(.+)$", re.MULTILINE)


def paths_in(patch: str) -> list[str]:
    return [path.strip() for path in HEADER.findall(patch)]
