"""The one kind of test whose outcome is plain: whether a file is there, as in `[ -f x ] || echo default > x`."""

import re

from claims.shell.call import Call

FILE_TEST = re.compile(r"""(! )?(?:test|\[\[?) (! )?-[efds] ["']?([\w./-]+)["']?(?: \]\]?)?""")


def outcome(condition: str, call: Call) -> bool | None:
    """None if only running it would tell."""
    found = FILE_TEST.fullmatch(condition)
    path = found and call.path(found[3])
    if not (found and path) or any(change.path == path for change in call.effects.changes):
        return None
    return call.view.disk.exists(path) ^ bool(found[1]) ^ bool(found[2])
