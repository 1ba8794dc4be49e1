from collections.abc import AsyncIterator, Callable
from functools import wraps
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import DatabaseError, IntegrityError, ProgrammingError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, render
from django.utils.cache import add_never_cache_headers
from django.utils.http import content_disposition_header

from bridge.installing import wiring
from meatproxy_site.board import regions, sign_in, transcript
from meatproxy_site.board.extensions import PAGES
from meatproxy_site.board.view import View
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.members import names
from rooms.models import Message
from rooms.storage import watch
from rooms.transcripts import exports, search, words

Handler = Callable[..., HttpResponseBase]


def for_the_human(handler: Handler) -> Handler:
    """Requires the sign-in, and turns a refusal into text that the page shows."""

    @wraps(handler)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            if "%00" in request.get_full_path():  # PostgreSQL cannot even compare with it.
                raise Refused("the address contains a NUL character. Remove it.")
            if request.user.is_authenticated:
                response = handler(request, **arguments)
            elif request.htmx:  # type: ignore[attr-defined]
                response = plain(sign_in.SIGNED_OUT, 403)
            else:
                response = sign_in.signed_out(request)
        except Refused as refusal:
            response = plain(str(refusal), 422)
        except Http404:
            if request.method != "POST":
                raise
            response = plain("That is no longer there.", 404)
        except (IntegrityError, ProgrammingError):
            raise
        except DatabaseError as error:
            response = plain(str(watch.explain(error)), 503)
        add_never_cache_headers(response)
        return response

    return guarded


def plain(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status)


def as_view(function: Callable[..., str | None]) -> Handler:
    return lambda request, **arguments: plain(function(request, **arguments) or "")


def conversation(request: HttpRequest, label: str = "") -> HttpResponse:
    view = View.of(request.GET, label)
    unread = transcript.first_unread(view)
    try:
        if unread and request.GET.get("at") != "end":
            opening = transcript.around(view, unread)
        else:
            opening = transcript.before(view, size=transcript.OPENING)
    except Refused as refusal:
        return _with_transcript(request, view, transcript.Stretch([]), refusal=refusal)
    context = {"first_unread": unread, "found_tasks": search.tasks(view.query, view.room)}
    return _with_transcript(request, view, opening, **context, **_highlighting(view.query))


def message(request: HttpRequest, message_id: int) -> HttpResponse:
    view = View(get_object_or_404(Message, pk=message_id).room)
    context = {"linked": message_id, "first_unread": transcript.first_unread(view)}
    hit = request.GET.get("hit", "")[: search.MAX_QUERY]
    return _with_transcript(request, view, transcript.around(view, message_id), **context, **_highlighting(hit))


def source(request: HttpRequest, message_id: int) -> HttpResponse:
    return plain(get_object_or_404(Message, pk=message_id).text)


def stretch(request: HttpRequest, side: str, message_id: int, label: str = "") -> HttpResponse:
    """More of the transcript, as the reader scrolls to either end."""
    view, read = View.of(request.GET, label), transcript.before if side == "before" else transcript.after
    found = read(view, min(message_id, limits.MAX_ID))
    more = "yes" if found.has_older or found.has_newer else "no"
    return HttpResponse(transcript.render(view, found.messages), headers={"More": more})


def added_page(request: HttpRequest, page: str) -> HttpResponse:
    return _in_frame(request, View(page=page, params=request.GET), "board/page.html", title=PAGES[page].title)


def install_check(request: HttpRequest) -> HttpResponse:
    known = [client.title for client in wiring.wirable()]
    return render(request, "board/install_check.html", {"clients": wiring.summary(), "known": known})


def _highlighting(query: str) -> dict[str, Any]:
    """What found.js needs to mark the words of a search."""
    if not (sought := " ".join(words.of(query))):
        return {}
    return {"marking": {"sought": sought, "unspaced": words.UNSPACED, "optional": words.OPTIONAL}}


def _with_transcript(request: HttpRequest, view: View, stretch: transcript.Stretch, **context: Any) -> HttpResponse:
    context |= {"stretch": stretch, "transcript": transcript.render(view, stretch.messages, context.get("linked"))}
    title = view.room.label if view.room else "All rooms"
    return _in_frame(request, view, "board/conversation.html", title=title, **context)


def _in_frame(request: HttpRequest, view: View, template: str, **context: Any) -> HttpResponse:
    get_token(request)  # Sets the cookie, which the page reads at each request because a sign-in changes it.
    context |= {
        "view": view,
        "regions": regions.of(view.seen_by(request.user)),
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
        "picks_name": request.user.get_username() == names.HUMAN,
    }
    return render(request, template, context)


def export(request: HttpRequest, label: str, suffix: str) -> StreamingHttpResponse:
    room = View.of(request.GET, label).room
    if not room or suffix not in exports.FORMATS:
        raise Http404(suffix)
    chunks = exports.chunks(room, exports.FORMATS[suffix])

    async def stream() -> AsyncIterator[str]:
        """Django would gather a plain iterator in memory first."""
        while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
            yield chunk

    return StreamingHttpResponse(
        stream(),
        content_type=f"{exports.FORMATS[suffix].media_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{room.label}.{suffix}")},
    )
