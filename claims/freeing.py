"""Freeing claims by their paths, for the human in a terminal."""

import os
from collections.abc import Sequence

from claims import leases, paths
from claims.models import Claim
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members import directory
from rooms.models import Room


def free_named(named: Sequence[str], address: directory.Address) -> list[Claim]:
    """The claims on or under these real paths, all or none. Each holder is told, as by the board's Free."""
    room, checkout = directory.find(address), str(address.checkout.root) if address.checkout else ""
    with write():
        held = list(leases.in_rooms(Room.objects.all()).order_by("pk"))
        chosen = dict.fromkeys(claim for path in named for claim in _meant(path, held, room, checkout))
        for claim in chosen:
            leases.free_for_human(claim)
    return list(chosen)


def _meant(path: str, held: list[Claim], room: Room | None, checkout: str) -> list[Claim]:
    """A file that nobody holds in this checkout stands for the same in the one other where somebody does."""
    here = [claim for claim in held if not claim.machine]
    if found := [claim for claim in here if paths.covers(path, claim.path, claim.folding)]:
        return found
    wider = [claim for claim in here if paths.covers(claim.path, path, claim.folding)]
    in_room = [claim for claim in held if claim.agent.room == room]
    if not wider and checkout and paths.covers(checkout, path):
        inner = path[len(checkout.rstrip(os.sep)) :]
        found = [c for c in in_room if c.checkout and paths.covers(inner, c.place.in_checkout, c.folding)]
        if len({(claim.machine, claim.checkout) for claim in found}) > 1:
            raise Refused(f"that is claimed in several checkouts: {_listed(found, '')}. Give the whole path of one.")
        wider = [c for c in in_room if c.checkout and paths.covers(c.place.in_checkout, inner, c.folding)]
    if found := found or [claim for claim in in_room if paths.covers(path, claim.path, claim.folding)]:
        return found
    shown = paths.shown(path, checkout)
    if wider:
        raise Refused(f"{shown} is only part of a claim: {_listed(wider, checkout)}. Name that to free all of it.")
    raise Refused(f"nobody has a claim on {shown}. Claimed here: {_listed(in_room, checkout) or 'nothing'}.")


def _listed(claims: list[Claim], start: str) -> str:
    return lines.listed(f"{paths.shown(claim.path, start)} ({claim.agent.name})" for claim in claims)
