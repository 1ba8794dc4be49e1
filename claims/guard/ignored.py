"""What git ignores in a claimed folder is build output. Claimed by name, it is work like any other."""

import os
from collections import defaultdict
from functools import cache
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.guard.disk import Disk


def left_out(found: list[Path], claimed: ClaimedPaths, disk: Disk) -> list[Path]:
    """The paths without those. Where git does not say, they all stay."""
    by_checkout: defaultdict[Path, dict[Path, Path]] = defaultdict(dict)
    checkout_of = cache(disk.checkout)
    for path in found:
        if path not in claimed and (around := claimed.covering(path)):
            by_checkout[checkout_of(path.parent).root][path] = around[0]
    output = set()
    for top, claims in by_checkout.items():
        asked = {*claims, *(claim for claim in claims.values() if top in claim.parents)}
        answer = disk.git(top, ["check-ignore", "-z", "--stdin"], given="".join(f"{path}\0" for path in asked)) or ""
        are_ignored = set(map(Path, answer.split("\0")))
        output |= {path for path, claim in claims.items() if path in are_ignored and claim not in are_ignored}
    return [path for path in found if path not in output]


def under(folder: Path, disk: Disk) -> set[str]:
    """The ignored files and folders beneath it, without what is in such a folder."""
    listed = disk.git(folder, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]) or ""
    names = filter(None, listed.split("\0"))
    return {os.path.normpath(f"{folder}/{name}") for name in names}
