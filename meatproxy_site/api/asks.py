"""`meat-proxy answer` and `meat-proxy dismiss`. Both need the human's credential."""

from typing import Any

from meatproxy_site.api.routes import route
from rooms.work import asks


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
