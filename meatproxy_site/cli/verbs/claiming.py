"""Claims and kept copies, for agents in a shell."""

import os
from argparse import Namespace
from typing import Any
from urllib.parse import quote

from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, show, table
from meatproxy_site.cli.parsers import JSON, ME, ROOM, argument, one_of, timeout_flag, verb

SOURCES = {
    "holder": "as {} left it",
    "unsure": "by {} or something else",
    "other": "by something other than {}",
    "replaced": "replaced by a restore",
}


@verb(
    "meat-proxy claim --me claude src/auth README.md",
    argument("paths", nargs="+", metavar="PATH", help="absolute, or relative to the working directory"),
    ME,
    ROOM,
    JSON,
    argument("--minutes", type=float, help="how long the claim lasts (default: 20, at most 240)"),
    timeout_flag("in line for paths that are taken", default=0),
)
def claim(options: Namespace) -> None:
    """Reserve files or folders, all or none, so that other agents' edits are denied.

    Claim again to extend.
    """
    given = shell.given(options, "minutes", "timeout")
    shell.run("claim", options, waits=options.timeout, paths=shell.absolute(options.paths), **given)


@verb(
    "meat-proxy release --me claude src/auth",
    argument("paths", nargs="*", metavar="PATH", help="absolute, or relative to the working directory"),
    ME,
    ROOM,
    JSON,
)
def release(options: Namespace) -> None:
    """Free some of your claims, or all of them."""
    shell.run("release", options, paths=shell.absolute(options.paths))


@verb(
    "meat-proxy restore src/api.py",
    argument("paths", nargs="*", metavar="PATH", help="absolute, or relative to the working directory"),
    one_of(
        argument("--list", action="store_true", help="show what is kept, of these paths or of all"),
        argument(
            "--copy", type=int, action="append", metavar="N", help="this copy from the list, not the holder's last"
        ),
    ),
    argument("--me", default="", metavar="NAME", help="the holder's name, if its client has no hooks"),
    JSON,
)
def restore(options: Namespace) -> int:
    """Bring back uncommitted work in a claimed file, from the copy that was kept of it.

    What it replaces is kept too, so it can be undone. A folder stands for the files that were lost in it.
    """
    common = {"named": [quote(os.fsencode(path)) for path in options.paths], "caller": shell.caller({})}
    if options.list:
        answer = shell.request("copies", common)
        show(as_json(answer) if options.json else _listing(answer["copies"]))
        return 0
    answer = shell.request("restore", common | {"numbers": options.copy or [], "me": options.me})
    told = "\n".join(map(_outcome, answer["files"])) or "Nothing there is known to be lost. See `--list`."
    show(as_json(answer) if options.json else told)
    return int(any(file["problem"] for file in answer["files"]))


def _listing(copies: list[dict[str, Any]]) -> str:
    rows = [
        {
            "COPY": str(copy["copy"]),
            "AGE": copy["age"],
            "BYTES": f"{copy['size']:,}",
            "PATH": copy["shown"],
            "WHAT": _what(copy) + (", then lost" if copy["lost"] else ""),
        }
        for copy in copies
    ]
    return "\n".join(table(rows)) if rows else "No copy is kept."


def _what(copy: dict[str, Any]) -> str:
    if copy["source"] == "holder" and not copy["holder"]:
        return "as it was restored"
    return SOURCES[copy["source"]].format(copy["holder"])


def _outcome(file: dict[str, Any]) -> str:
    if file["problem"]:
        return f"Not restored: {file['shown']}: {file['problem']}."
    if not (copy := file["restored"]):
        return f"{file['shown']} is already as that copy has it. `meat-proxy restore --list` shows any others."
    undo = f" To undo: meat-proxy restore --copy {file['replaced']}" if file["replaced"] else ""
    return f"Restored {file['shown']} from copy {copy['copy']} ({_what(copy)}, {copy['age']} ago).{undo}"
