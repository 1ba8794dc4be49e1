"""Every route of the server. Import it after `django.setup()`."""

from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.urls import re_path
from starlette.websockets import WebSocketClose

from meatproxy_site.api import routes
from meatproxy_site.board.urls import socket_patterns
from meatproxy_site.mcp import mount
from meatproxy_site.server import access, health, hooks

HTTP: dict[str, Any] = {
    r"^mcp/?$": mount.serve,
    r"^hooks/(?P<client>\w+)(?:/(?P<handler>\w+))?$": hooks.serve,
    r"^api/(?P<route>.+)$": routes.serve,
    r"^healthz$": health.serve,
    "": access.only_with_a_sound_database(ASGIHandler()),
}
SOCKETS: Any = [*socket_patterns, re_path("", WebSocketClose())]  # type: ignore[arg-type]

application = access.own_origins_only(
    ProtocolTypeRouter(  # type: ignore[arg-type]
        {
            "http": URLRouter([re_path(pattern, app) for pattern, app in HTTP.items()]),
            "websocket": access.only_with_a_sound_database(AuthMiddlewareStack(URLRouter(SOCKETS))),
        }
    )
)
