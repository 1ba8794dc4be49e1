"""The one kind of test whose outcome is plain: whether a file is there, as in `[ -f x ] || echo default > x`."""

from claims.shell.call import Call
from claims.shell.syntax.tree import Negated, Node, Simple, spelling


def outcome(condition: Node, call: Call) -> bool | None:
    """None if only running it would tell."""
    if isinstance(condition, Negated):
        inner = outcome(condition.body, call)
        return None if inner is None else not inner
    words = list(map(spelling, condition.words)) if isinstance(condition, Simple) else []
    match [word for word in words if word not in ("]", "!")]:
        case ["test" | "[", "-e" | "-f" | "-d" | "-s", str(name)]:
            path = call.path(name)
            if path and path not in call.earlier.written and not set(name) & set("*?[~"):
                exists = call.view.disk.exists(path)
                # An earlier program may have made it.
                return exists ^ ("!" in words) if exists or call.effects.only_reads else None
    return None
