"""The verbs that act as the human, and so need the human's credential."""

from typing import Any

from meatproxy_site.api.routes import route
from meatproxy_site.board import sign_in
from rooms.home.config import config
from rooms.members import machines
from rooms.models import Machine
from rooms.work import asks


@route("sign-in-link")
def sign_in_link() -> str:
    return sign_in.new_link()


@route("asks/answer")
def answer(session: str, ask_at: str, text: str = "", option: int | None = None) -> dict[str, Any]:
    ask = asks.find(session, ask_at)
    asks.answer(ask, "", text if option is None else asks.option_of(ask, option))
    return {"name": ask.agent.name, "answer": ask.answer}


@route("asks/dismiss")
def dismiss(session: str, ask_at: str) -> dict[str, Any]:
    ask = asks.find(session, ask_at)
    asks.dismiss(ask)
    return {"name": ask.agent.name}


@route("machines")
def list_machines() -> list[dict[str, Any]]:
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
def issue_token(name: str) -> dict[str, str]:
    return {"token": machines.issue(name), "url": config().public_url}


@route("machines/revoke")
def revoke_token(name: str) -> None:
    machines.revoke(machines.named(name))


@route("machines/limit")
def limit_rooms(name: str, rooms: list[str]) -> list[str]:
    return machines.limit(machines.named(name), rooms)
