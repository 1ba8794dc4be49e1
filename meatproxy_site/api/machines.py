from typing import Any

from meatproxy_site.api.routes import route
from rooms.home.config import config
from rooms.members import machines
from rooms.models import Machine


@route("machines")
def listing() -> list[dict[str, Any]]:
    return [
        {
            "name": each.name,
            "issued_at": each.issued_at.isoformat(),
            "revoked": each.revoked_at is not None,
            "rooms": each.only_rooms,
        }
        for each in Machine.objects.order_by("name")
    ]


@route("machines/issue")
def issue(name: str) -> dict[str, str]:
    return {"token": machines.issue(name), "url": config().public_url}


@route("machines/revoke")
def revoke(name: str) -> None:
    machines.revoke(machines.named(name))


@route("machines/limit")
def limit(name: str, rooms: list[str]) -> list[str]:
    return machines.limit(machines.named(name), rooms)
