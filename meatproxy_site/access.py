"""Who may come in. The trust boundary is the OS user: whoever can read the home."""

from functools import cache
from hmac import compare_digest

from starlette.types import ASGIApp, Receive, Scope, Send

from meatproxy_site.endpoints import Denied, Request
from rooms.home import credentials
from rooms.home.config import config

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def own_origins_only(application: ASGIApp) -> ASGIApp:
    """Keeps out other sites' pages, and names that an attacker has pointed at this machine."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive, send)
        refusal = _foreign(request)
        if not refusal:
            await application(scope, receive, send)
        elif scope["type"] == "websocket":
            await receive()
            await send({"type": "websocket.close"})
        else:
            await request.refuse(refusal)

    return guarded


def _foreign(request: Request) -> Denied | None:
    hosts = [f"{name}:{config().port}" for name in LOOPBACK_NAMES]
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if host.lower() not in hosts:
        return Denied(403, f"the Host {host[:100]!r} is not this server's. Use {config().url}.")
    if origin is not None and origin.lower().removeprefix("http://") not in hosts:
        return Denied(403, f"requests from the Origin {origin[:100]!r} are not accepted. Use {config().url}.")
    return None


def require_agent(request: Request) -> None:
    if not _presents(request, credentials.AGENT_TOKEN):
        raise Denied(
            401,
            "the Meat Proxy token is missing or wrong. Run `meat-proxy install` and start a new chat, or send "
            "`Authorization: Bearer <token>` with the contents of `token` in the Meat Proxy home.",
            {"WWW-Authenticate": "Bearer"},
        )


def require_human(request: Request) -> None:
    if not _presents(request, credentials.HUMAN_TOKEN):
        raise Denied(403, "only the human may do this, and the agents' token cannot. Ask them to.")


def _presents(request: Request, credential: str) -> bool:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and compare_digest(token.strip().encode(), _key(credential))


@cache
def _key(credential: str) -> bytes:
    return credentials.read(credential).encode()
