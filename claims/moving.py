"""Claims go with a repository whose folder is moved."""

from collections.abc import Callable

from claims import paths
from claims.models import Claim, PendingClaim
from claims.paths import Place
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
            Claim.objects.filter(agent=claim.agent_id, path=place.path).exclude(pk=claim.pk).delete()
            Claim.objects.filter(pk=claim.pk).update(key=paths.index_key(place.path), **place._asdict())
    for pending in PendingClaim.objects.filter(agent__room=room):
        PendingClaim.objects.filter(pk=pending.pk).update(places=list(map(followed, pending.wanted)))
