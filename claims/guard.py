"""Whether a chat may edit a path. It applies to every chat but the holder's, joined or not."""

from collections.abc import Sequence

from claims import leases, paths
from rooms import checkouts
from rooms.models import Chat


def objection_to_edit(chat: Chat, written: Sequence[str], cwd: str) -> str | None:
    """Why this edit must not happen, if it must not. The holder's own edit renews its lease."""
    edited = [checkouts.real_path(path, cwd) for path in written if "\0" not in path]
    touched = [claim for claim in leases.standing() if any(paths.covers(claim.path, path) for path in edited)]
    if others := [claim for claim in touched if claim.agent.chat_id != chat.pk and leases.holder_is_there(claim)]:
        reasons = "; ".join(leases.describe(claim, cwd) for claim in others[:10])
        return (
            f"Meat Proxy: {reasons}. Do not change it by another route. "
            "Ask the holder to release it (meat-proxy `send`), or work on something else."
        )
    for claim in touched:
        leases.renew(claim)
    return None
