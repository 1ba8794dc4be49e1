"""Every route of the server. Import it after `django.setup()`."""

from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.urls import path, re_path
from starlette.types import Receive, Scope, Send

from meatproxy_site.api import routes
from meatproxy_site.board.urls import socket_patterns
from meatproxy_site.database import stored
from meatproxy_site.mcp import mount
from meatproxy_site.server import access, health, hooks


async def no_such_socket(scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


HTTP: dict[str, Any] = {
    r"^mcp/?$": mount.serve,
    r"^hooks/(?P<client>\w+)(?:/(?P<handler>\w+))?$": hooks.serve,
    r"^api/(?P<route>.+)$": routes.serve,
    r"^healthz$": health.serve,
    "": stored.only_while_sound(ASGIHandler()),
}
SOCKETS: Any = [*socket_patterns, path("<path:unknown>", no_such_socket), path("", no_such_socket)]  # type: ignore[arg-type]

application = access.own_origins_only(
    ProtocolTypeRouter(  # type: ignore[arg-type]
        {
            "http": URLRouter([re_path(pattern, app) for pattern, app in HTTP.items()]),
            "websocket": stored.only_while_sound(AuthMiddlewareStack(URLRouter(SOCKETS))),
        }
    )
)
