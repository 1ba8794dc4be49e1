"""Warnings about commands that are hard to undo. They draw the eye; a command without one is not thereby safe."""

import re
from collections.abc import Sequence

# Matched against the whole command line, so a script given to `sh -c` is read too. A space stands for any words.
HAZARDS = {
    "deletes or overwrites files": (
        "rm|shred|truncate|unlink",
        "find -delete",
        r"rsync --delete\S*",
        r"dd of=\S+",
    ),
    "rewrites a disk": (
        r"mkfs\S*|mkswap|wipefs|fdisk|sfdisk|sgdisk|parted|blkdiscard|lvremove|vgremove",
        r"diskutil (?i:erase|partition|zero|delete)\S*",
    ),
    "stops the machine or a service": (
        "shutdown|reboot|poweroff|halt|killall|pkill|kill",
        "systemctl stop|disable|mask|isolate",
        "service stop",
        "launchctl bootout|unload|disable|remove",
    ),
    "changes accounts or permissions": (
        "userdel|deluser|groupdel|passwd|chpasswd",
        "chmod|chown -[a-z]*R|--recursive",
        "dscl|sysadminctl -delete|-passwd|-deleteUser",
    ),
    "can cut this machine off the network": (
        "iptables|ip6tables|nft -F|--flush|flush",
        "ufw enable|disable|reset",
        "pfctl -e|-f|-F",
    ),
    "removes packages": (
        "apt|apt-get|dnf|yum|zypper|snap remove|purge|autoremove|erase",
        r"pacman -R\w*",
        "brew|port uninstall|remove",
    ),
    "discards git history or work": (r"git push -f|--force\S*|--delete|--mirror", "git reset --hard", r"git clean"),
    "publishes or withdraws a release": ("npm|pnpm|yarn|cargo|uv|poetry publish|unpublish|yank", "twine upload"),
    "destroys data or infrastructure": (
        r"kubectl|gh|gcloud|az|aws delete\S*|terminate\S*",
        "terraform|tofu|pulumi|zfs|zpool destroy",
        "docker|podman prune",
        "dropdb",
        "(?i:drop) (?i:table|database|schema)",
    ),
}


def warnings(argv: Sequence[str]) -> list[str]:
    words = re.split(r"""[\s;&|()`'"]+""", " ".join(argv))
    names = [word.rpartition("/")[2] if re.match(r"\S*bin/[^/]+$", word) else word for word in words]
    return [
        f"hard to undo: it {effect}."
        for effect, patterns in HAZARDS.items()
        if any(_appear_in_order(pattern.split(), names) for pattern in patterns)
    ]


def _appear_in_order(patterns: list[str], words: list[str]) -> bool:
    remaining = iter(words)
    return all(any(re.fullmatch(pattern, word) for word in remaining) for pattern in patterns)
