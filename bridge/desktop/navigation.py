"""Bringing a chat on screen, and putting back what the person was looking at."""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from bridge.desktop import labels, system, tree
from bridge.desktop.labels import is_one_of
from bridge.desktop.system import SETTLE_S, wait_for
from bridge.desktop.tree import Node
from bridge.desktop.view import MARKER, Pane, View
from bridge.desktop.window import Window
from rooms.home.refused import Refused

logger = logging.getLogger(__name__)

NEW_CHAT_S = 60  # Time for the person to confirm the folder, if the app asks.


@contextmanager
def in_front(window: Window) -> Iterator[None]:
    """Chromium stops updating the tree of a window that is out of sight."""
    view = window.look()
    inside = view.sidebar or (view.panes[0].composer if view.panes else None)
    frame = next((node.element for node in inside.ancestors() if node.role == "window"), None) if inside else None
    if not frame:
        raise Refused(f"{window.missing('sidebar and no composer', 'sidebar').reason} {tree.TURN_ON}")
    with system.active_window_kept(window.running.pid):
        frame.activate()
        try:
            yield
        finally:
            if frame.minimized:  # As it was when read, before it came forward.
                _try_to_put_back(frame.minimize)


@contextmanager
def coding_mode(window: Window) -> Iterator[None]:
    """The mode or tab in which the app codes. An app with no such switch is taken as it is."""
    view = window.look()
    switch = view.mode_switch(window.labels.mode)
    if not switch or view.in_mode(window.labels.mode):
        yield
        return
    earlier = view.mode_beside(switch)
    try:
        _switch_mode(window, window.labels.mode)
        yield
    finally:
        if earlier:
            _try_to_put_back(lambda: _switch_mode(window, (earlier,)))


@contextmanager
def chats_kept(window: Window) -> Iterator[None]:
    view = window.look()
    shown = [(pane.position, pane.title, bool(view.entries((pane.title,)))) for pane in view.panes]
    try:
        yield
    finally:
        _try_to_put_back(lambda: _show_again(window, shown))


def open_chat(window: Window, title: str) -> Pane:
    view = window.wait(lambda view: (view.entries((title,)) or view.panes_titled(title)) and view, SETTLE_S)
    if not view:
        if not window.look().sidebar:
            raise window.missing("sidebar", "sidebar")
        raise Refused(f"The sidebar lists no chat titled {title!r}. Ask the person to open it, then send again.")
    entries = view.entries((title,))
    if len(entries) > 1 or len(view.panes_titled(title)) > 1:
        raise Refused(f"The app shows several chats titled {title!r}. Ask the person to rename one, then send again.")
    if not view.panes_titled(title):
        _leave(window, view, entries[0])
        if not (view := window.wait(lambda view: view.panes_titled(title) and view)):
            raise window.missing(f"composer under the heading {title!r}", "composer")
        window.stored_drafts |= view.drafts
    return view.panes_titled(title)[0]


def open_new_chat(window: Window, folder: Path) -> Pane:
    view = window.look()
    if buttons := view.entries(window.labels.new_chat):
        # The link replaces whatever the new-chat page holds, so see that page first.
        titles = [pane.title for pane in view.panes]
        _leave(window, view, buttons[0])
        window.wait(lambda view: [pane.title for pane in view.panes] != titles, SETTLE_S)
        view = window.look()
        window.stored_drafts |= view.drafts
    if view.drafts:
        raise window.draft_in_the_way("the composer that a new chat would use")
    marker = MARKER.format(secrets.token_hex(4))
    # The message stays out of the link: other users can read a command line, and an app may cut a long link.
    link = labels.apps()[window.app].NEW_CHAT_LINK
    system.open_link(link.format(folder=quote(bytes(folder), safe=""), marker=quote(marker)))

    def marked_pane() -> Pane | None:
        view = window.peek()
        return None if view.dialog else next((pane for pane in view.panes if pane.composer.text == marker), None)

    if pane := wait_for(marked_pane, NEW_CHAT_S):
        return pane
    window.look()  # Refuses by name if a dialog is the cause.
    raise window.missing(f"composer for a new chat in {folder}, so check that it opens its own links", "composer")


def _leave(window: Window, view: View, control: Node) -> None:
    # Nothing tells which pane the app will replace, or whether it keeps that pane's draft.
    if view.drafts - window.stored_drafts:
        raise window.draft_in_the_way("a chat that is on screen")
    control.element.press()


def _switch_mode(window: Window, names: tuple[str, ...]) -> None:
    view = window.look()
    if switch := view.mode_switch(names):
        _leave(window, view, switch)
    if not (switched := window.wait(lambda view: view.in_mode(names) and view)):
        raise window.missing(f"{names[0]} mode", "mode")
    window.stored_drafts |= switched.drafts


def _show_again(window: Window, shown: list[tuple[int, str, bool]]) -> None:
    view = window.look()
    for position, title, listed in shown:
        pane = view.pane_at(position)
        if pane and not is_one_of(pane.title, (title,)):
            _show_in(window, view, pane, title, view.entries((title,) if listed else window.labels.new_chat))
            view = window.look()


def _show_in(window: Window, view: View, pane: Pane, title: str, entries: list[Node]) -> None:
    if len(entries) != 1:
        raise Refused(f"The sidebar has no one entry for {title!r}.")
    if len(view.panes) > 1:
        pane.composer.element.focus()  # The sidebar fills the pane that has the focus.
    _leave(window, view, entries[0])
    window.wait(lambda view: (now := view.pane_at(pane.position)) and now.title != pane.title)


def _try_to_put_back(step: Callable[[], None]) -> None:
    """A failure here must not hide what became of the message."""
    try:
        with tree.errors_as_refusals():
            step()
    except Refused as refusal:
        logger.warning("The app was not put back as it was. %s", refusal.reason)
