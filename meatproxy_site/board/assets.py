"""One style sheet and one script, joined from the small files in static/board, for the browser to keep."""

from functools import cache
from hashlib import sha256

from django.conf import settings
from django.http import HttpRequest, HttpResponse

FOLDER = settings.STATICFILES_DIRS[0] / "board"
TYPES = {"css": "text/css", "js": "text/javascript"}


@cache
def bundle(kind: str) -> str:
    """`tokens` and `base` come first, because the others build on it."""
    own = sorted(FOLDER.glob(f"{kind}/*.{kind}"), key=lambda file: (file.stem not in ("tokens", "base"), file.name))
    return "\n".join(file.read_text("utf-8") for file in [*FOLDER.glob(f"vendor/*.{kind}"), *own])


@cache
def version() -> str:
    return sha256("".join(map(bundle, TYPES)).encode()).hexdigest()[:12]


def serve(request: HttpRequest, kind: str) -> HttpResponse:
    caching = "max-age=31536000, immutable" if request.GET.get("v") == version() else "no-cache"
    return HttpResponse(bundle(kind), f"{TYPES[kind]}; charset=utf-8", headers={"Cache-Control": caching})
