"""Keeps Django's own views from a database that is gone or damaged. They do not go through `in_database`."""

from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meatproxy_site.server.endpoints import Request
from rooms.storage import watch


def only_while_sound(application: Any) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive, send)

        async def send_if_still_sound(event: Message) -> None:
            if event["type"] == "http.response.start" and (fault := watch.fault()):
                await request.refuse(fault)
            elif not request.started:
                await send(event)

        if not (fault := watch.fault()):
            await application(scope, receive, send_if_still_sound)
        elif scope["type"] == "websocket":
            await receive()
            await send({"type": "websocket.close"})
        else:
            await request.refuse(fault)

    return guarded
