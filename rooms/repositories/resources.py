"""What can be claimed besides files: a name such as `port:8000` or `db:test`, which holds for the whole machine."""

import re
import unicodedata

from rooms.home.refused import Refused

# One letter before the colon is a drive, and a dot there makes it a file with a line number.
RESOURCE = re.compile(r"([^\W\d_][\w-]+) *: *(\w[\w.:@/\\-]*)")
PORTS = range(1, 65_536)


def is_resource(text: str) -> bool:
    """No real path is one, since those are absolute."""
    return RESOURCE.fullmatch(text) is not None


def named(written: str) -> str | None:
    """The one spelling of the resource that this names, if it names one."""
    if not (found := RESOURCE.fullmatch(unicodedata.normalize("NFC", written).casefold())):
        return None
    kind, name = found[1], found[2].rstrip("./")
    if kind != "port":
        return f"{kind}:{name}"
    if not (name.isdecimal() and int(name) in PORTS):
        raise Refused(f"{written[:200]!r} is not a port. Give one number from 1 to {PORTS[-1]}, as in port:8000.")
    return f"port:{int(name)}"
