"""What one tab has yet to be sent, as fragments for htmx to swap in."""

from itertools import accumulate
from typing import Annotated

from django.http import Http404, QueryDict
from django.utils.html import format_html, format_html_join
from pydantic import BaseModel, Field

from meatproxy_site.board import receipts, regions, sign_in, transcript
from meatproxy_site.board.extensions import PAGES
from meatproxy_site.board.view import View
from rooms.home import limits

MessageId = Annotated[int, Field(ge=0, le=limits.MAX_ID)]
# A tab that was offline has more to report than one screen holds.
MOST_SHOWN = 1_000
# A tab that is behind gets about this much text in a frame, so that it stays responsive while it catches up.
ARRIVING_CHARACTERS = 100_000


class TabState(BaseModel):
    """What the browser says of itself."""

    # It has applied every frame so far.
    next: bool = False
    # The last message that it has. None while it shows search results or a stretch of the past.
    after: MessageId | None = None
    # The messages on screen, whose delivery state is kept true.
    visible: list[MessageId] = Field(default=[], max_length=limits.PAGE)
    # The unread messages that have been on screen since it last said so.
    shown: list[MessageId] = Field(default=[], max_length=MOST_SHOWN)


class Feed:
    def __init__(self, params: QueryDict, account: object, session_key: str, label: str = "", page: str = "") -> None:
        self.params, self.session_key, self.label, self.page = params, session_key, label, page
        self.account = account
        self.tab = TabState()
        self._sent: dict[str, str] = {}

    def arrivals(self) -> str:
        if (after := self.tab.after) is None:
            return ""
        view = self._view()
        if not (messages := transcript.after(view, after).messages):
            return ""
        self._require_sign_in()
        ahead = accumulate((len(message.text) for message in messages), initial=0)
        messages = [message for message, size in zip(messages, ahead, strict=False) if size < ARRIVING_CHARACTERS]
        return format_html('<div hx-swap-oob="beforeend:#messages">{}</div>', transcript.render(view, messages))

    def changes(self) -> str:
        self._require_sign_in()
        current: dict[str, str] = {f"live-{name}": html for name, html in regions.of(self._view()).items()}
        current |= {f"receipt-{pk}": html for pk, html in receipts.of(self.tab.visible).items() if html}
        changed = [(target, html) for target, html in current.items() if self._sent.get(target) != html]
        self._sent = current
        return format_html_join("", '<div hx-swap-oob="merge:#{}">{}</div>', changed)

    def _require_sign_in(self) -> None:
        if not sign_in.still_holds(self.session_key):
            raise Http404("signed out")

    def _view(self) -> View:
        if self.page and self.page not in PAGES:
            raise Http404(self.page)
        return View.of(self.params, self.label, self.page).seen_by(self.account)
