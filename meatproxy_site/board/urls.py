from typing import Any

from django.urls import include, path, re_path
from django.views.decorators.http import require_POST

from meatproxy_site.board import assets, pages
from meatproxy_site.board.changes import parts
from meatproxy_site.board.extensions import ACTIONS, ENDINGS, PAGES
from meatproxy_site.board.live import Live
from meatproxy_site.board.pages import for_the_human
from rooms.core.packages import modules_in

modules_in("meatproxy_site.board.panels")

actions = [
    path(route, require_POST(for_the_human(pages.as_view(function))), name=function.__name__)
    for route, function in ACTIONS.items()
]
endings = [
    path(route, for_the_human(pages.as_view(function)), name=function.__name__) for route, function in ENDINGS.items()
]
urlpatterns = [
    path("", for_the_human(pages.conversation), name="all-rooms"),
    path("rooms/<str:label>/", for_the_human(pages.conversation), name="room"),
    path("rooms/<str:label>/export.<slug:suffix>", for_the_human(pages.export), name="export"),
    path("install-check/", for_the_human(pages.install_check), name="install-check"),
    path("messages/<int:message_id>/", for_the_human(pages.message), name="message"),
    path("messages/<int:message_id>/source", for_the_human(pages.source)),
    *(
        path(f"{room}{side}/<int:message_id>/", for_the_human(pages.stretch), {"side": side})
        for room in ("", "rooms/<str:label>/")
        for side in ("before", "after")
    ),
    *(path(f"{name}/", for_the_human(pages.added_page), {"page": name}, name=name) for name in PAGES),
    *(
        path(f"changes/{part.__name__}", for_the_human(part), name=f"changes-{part.__name__}")
        for part in (parts.files, parts.lines, parts.counts, parts.merging)
    ),
    path("do/", include((actions, "do"))),
    path("ending/", include((endings, "ending"))),
    re_path(r"^board\.(?P<kind>css|js)$", assets.serve, name="bundle"),
]

# A page's socket is at its own address, under /live.
live: Any = Live.as_asgi()
socket_patterns = [path("live/", live), path("live/rooms/<str:label>/", live), path("live/<slug:page>/", live)]
