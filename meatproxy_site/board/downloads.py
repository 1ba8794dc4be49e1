from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from meatproxy_site.board.view import View
from rooms.transcripts import exports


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
