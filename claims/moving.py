"""Claims and their kept copies go with a repository whose folder is moved."""

import os
from collections.abc import Callable

from claims import leases, paths
from claims.models import Claim, Copy, PendingClaim
from claims.paths import Place
from rooms.core import changes
from rooms.models import Room


def follow_the_repository(room: Room, machine: str, moved: Callable[[str], str], **_: object) -> None:
    def followed(place: Place) -> Place:
        if place.machine != machine:
            return place
        return place._replace(
            path=moved(place.path), checkout=moved(place.checkout), repository=moved(place.repository)
        )

    for claim in Claim.objects.filter(agent__room=room):
        if (place := followed(claim.place)) != claim.place:
            # As a new row, since the guard and the copies read each claim only once.
            changes.announce(leases.CHANGED, leases.end_of(claim))
            Claim.objects.filter(agent=claim.agent_id, path__in=[claim.path, place.path]).delete()
            new = Claim.on(place, claim.agent, claim.minutes)
            new.created_at, new.used_at, new.expires_at = claim.created_at, claim.used_at, claim.expires_at
            new.save()
    for copy in Copy.objects.filter(holder__room=room, holder__machine=machine):
        path = moved(copy.path)
        Copy.objects.filter(pk=copy.pk).update(name=os.fsencode(path), key=paths.index_key(path))
    for pending in PendingClaim.objects.filter(agent__room=room):
        PendingClaim.objects.filter(pk=pending.pk).update(places=list(map(followed, pending.wanted)))
