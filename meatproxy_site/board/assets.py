"""What a page may load: one style sheet and one script, joined from the small files in static/board."""

from functools import cache
from hashlib import sha256
from importlib.resources import files

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

FOLDER = settings.STATICFILES_DIRS[0] / "board"
TYPES = {"css": "text/css", "js": "text/javascript"}
_HTMX = files("django_htmx") / "static" / "django_htmx"
LIBRARIES = {
    "css": [],
    "js": [_HTMX / "htmx-2.min.js", _HTMX / "ext" / "hx-ws-2.min.js", FOLDER / "vendor" / "idiomorph.min.js"],
}
# Nothing inline and nothing from another host, so text that slipped past escaping could still neither run nor leak.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "font-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


@cache
def bundle(kind: str) -> str:
    """`tokens` and `base` come first, because the others build on them."""
    own = sorted(FOLDER.glob(f"{kind}/*.{kind}"), key=lambda file: (file.stem not in ("tokens", "base"), file.name))
    return "\n".join(file.read_text("utf-8") for file in [*LIBRARIES[kind], *own])


@cache
def version() -> str:
    return sha256("".join(map(bundle, TYPES)).encode()).hexdigest()[:12]


def serve(request: HttpRequest, kind: str) -> HttpResponse:
    caching = "max-age=31536000, immutable" if request.GET.get("v") == version() else "no-cache"
    return HttpResponse(bundle(kind), f"{TYPES[kind]}; charset=utf-8", headers={"Cache-Control": caching})


class ContentPolicyMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response
