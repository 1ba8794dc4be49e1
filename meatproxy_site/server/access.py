"""Who may come in. The trust boundary is the OS user: whoever can read the home.

A shared server also admits each machine that it has issued a token to.
"""

from functools import cache
from hmac import compare_digest
from typing import Any

from starlette.requests import HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from meatproxy_site.server.endpoints import Denied, as_refusal
from rooms.core.database import in_reader
from rooms.home import credentials
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.members import machines
from rooms.storage import watch

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def own_origins_only(application: ASGIApp) -> ASGIApp:
    """Keeps out other sites' pages, and names that an attacker has pointed at this machine."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _foreign(HTTPConnection(scope))
        await (_turning_away(scope, refusal) if refusal else application)(scope, receive, send)

    return guarded


def only_with_a_sound_database(application: Any) -> ASGIApp:
    """Keeps Django's own views from a database that is gone or damaged. They do not go through `in_database`."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        fault = watch.fault()

        async def send_if_still_sound(event: Message) -> None:
            nonlocal fault
            if event["type"] == "http.response.start" and (fault := watch.fault()):
                await as_refusal(fault)(scope, receive, send)
            elif not fault:
                await send(event)

        if fault:
            await _turning_away(scope, fault)(scope, receive, send)
        else:
            await application(scope, receive, send_if_still_sound)

    return guarded


def _turning_away(scope: Scope, refusal: Refused) -> ASGIApp:
    return WebSocketClose() if scope["type"] == "websocket" else as_refusal(refusal)


def _foreign(request: HTTPConnection) -> Denied | None:
    public, host, origin = config().public_url, request.headers.get("host", ""), request.headers.get("origin")
    origins, own = [*_loopback_origins(), *filter(None, [public])], public or config().url
    if host.lower() not in [each.partition("://")[2] for each in origins]:
        return Denied(403, f"the Host {host[:100]!r} is not this server's. Use {own}.")
    if origin is not None and origin.lower() not in origins:
        return Denied(403, f"requests from the Origin {origin[:100]!r} are not accepted. Use {own}.")
    return None


def _loopback_origins() -> list[str]:
    return [f"http://{name}:{config().port}" for name in LOOPBACK_NAMES]


async def machine_of(request: Request) -> str:
    """Admit an agent, and name its machine: empty for the server's own."""
    if _presents(request, credentials.AGENT_TOKEN):
        return ""
    if config().public_url and (machine := await in_reader(machines.holder_of, _token_in(request))):
        return machine
    remedy = (
        "Run `meat-proxy install` and start a new chat, or send "
        "`Authorization: Bearer <token>` with the contents of `token` in the Meat Proxy home."
    )
    if not is_from_here(request):
        remedy = f"Have a new one issued for this machine, and run `meat-proxy install --server {config().public_url}`."
    raise Denied(401, f"the Meat Proxy token is missing or wrong. {remedy}", {"WWW-Authenticate": "Bearer"})


async def require_own_agent(request: Request) -> str:
    if await machine_of(request):
        raise Denied(403, "this acts only on the server's own machine, and you are on another. Run it there.")
    return ""


async def require_human(request: Request) -> str:
    if not _presents(request, credentials.HUMAN_TOKEN):
        raise Denied(403, "only the human may do this, and the agents' token cannot. Ask them to.")
    return ""


def _presents(request: Request, credential: str) -> bool:
    """The home's keys vouch for paths and processes on this machine, so a copy on another is worth nothing."""
    return compare_digest(_token_in(request).encode(), _key(credential)) and is_from_here(request)


def is_from_here(request: Request) -> bool:
    if not config().public_url:
        return True
    peer, host = request.client.host if request.client else "", request.headers.get("host", "").lower()
    is_proxied = "x-forwarded-for" in request.headers or "forwarded" in request.headers
    return peer.startswith("127.") and f"http://{host}" in _loopback_origins() and not is_proxied


def _token_in(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


@cache
def _key(credential: str) -> bytes:
    return credentials.read(credential).encode()
