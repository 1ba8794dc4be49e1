"""`{% load board %}`: the words and marks that every panel shares."""

from datetime import datetime
from typing import Any
from urllib.parse import urlencode
from zlib import crc32

from django import template
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from meatproxy_site.board import assets, markup
from rooms import clock
from rooms.members import names, troubles
from rooms.models import Message, Room
from rooms.repositories.diffs.files import shown_name

register = template.Library()
register.filter("markdown", markup.render)
register.filter("age", clock.age)
register.filter("usage", troubles.usage_of)

# As many as tokens.css defines.
HUES = 8
# A longer message is folded.
FOLD_LINES, FOLD_CHARACTERS = 16, 1_400
# Where an agent's state does not speak for itself.
STATES = {"away": "not listening", "approval": "needs approval", "limit": "at its limit", "error": "failed"}
# A release that was not the holder's doing has its cause before the paths.
RELEASES = {
    "freed by the human: ": "The human freed <b>{}</b>'s claim on <code>{}</code>",
    "expired: ": "<b>{}</b>'s claim on <code>{}</code> expired",
    "": "<b>{}</b> released <code>{}</code>",
}


@register.filter
def release(event: Message) -> SafeString:
    cause = next(cause for cause in RELEASES if event.text.startswith(cause))
    return format_html(RELEASES[cause], event.sender_name, event.text.removeprefix(cause))


@register.filter
def local_time(moment: datetime) -> SafeString:
    """The browser rewrites it in the reader's zone."""
    return format_html('<time datetime="{}">{} UTC</time>', moment.isoformat(timespec="seconds"), f"{moment:%H:%M}")


@register.filter
def ago(moment: datetime) -> str:
    span = clock.now() - moment
    return f"{clock.brief(span)} ago" if span.total_seconds() >= 60 else "just now"


@register.filter
def state(presence: str) -> str:
    return STATES.get(presence, presence)


@register.filter
def left(moment: datetime) -> str:
    return clock.brief(moment - clock.now())


@register.filter
def until(start: datetime, end: datetime) -> str:
    return clock.brief(end - start)


@register.filter
def hue(name: str) -> str:
    """The class that gives a name its own colour."""
    return f"hue-{crc32(names.key_of(name).encode()) % HUES}"


@register.filter
def breakable(path: str) -> SafeString:
    """Lets a path wrap after its slashes."""
    return mark_safe(escape(path).replace("/", "/<wbr>"))


@register.filter
def is_long(text: str) -> bool:
    return len(text) > FOLD_CHARACTERS or text.count("\n") >= FOLD_LINES


@register.filter
def purpose(entry: dict[str, Any]) -> str:
    """For a model in the admin's index: the first sentence of its docstring."""
    return " ".join((entry["model"].__doc__ or "").split()).partition(". ")[0].removesuffix(".")


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the symbols in board/icons.html."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.filter
def printable(path: object) -> str:
    """A name from the disk, which may hold anything."""
    return shown_name(str(path))


@register.simple_tag
def changes_url(room: Room, of: object, part: str = "") -> str:
    """The Changes page of an agent or a task, or a part of it."""
    return f"{reverse(f'changes-{part}' if part else 'changes')}?{urlencode({'room': room.label, 'of': of})}"


@register.simple_tag
def tasks_url(room: Room, task: object = None) -> str:
    """A room's tasks, or one of them."""
    return f"{reverse('tasks')}?{urlencode({'room': room.label} | ({'task': str(task)} if task else {}))}"


@register.simple_tag
def bundle(kind: str) -> str:
    return f"{reverse('bundle', args=[kind])}?v={assets.version()}"
