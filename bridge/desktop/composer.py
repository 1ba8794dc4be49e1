"""Entering a message in one pane and pressing its button."""

import logging
from contextlib import suppress
from typing import Literal

from bridge.desktop import clipboard, system, tree
from bridge.desktop.labels import is_one_of, same_words, squeezed
from bridge.desktop.system import SETTLE_S
from bridge.desktop.tree import Node
from bridge.desktop.view import Pane, View
from bridge.desktop.window import Window
from rooms.home.refused import Refused

logger = logging.getLogger(__name__)

Outcome = Literal["sent", "steered"]
PREVIEW_CHARS = 80  # A queued message may be shown cut short.


class Composer:
    def __init__(self, window: Window, pane: Pane, text: str) -> None:
        self.window, self.text = window, text
        self.position, self.title = pane.position, pane.title
        self.others_are_queued = bool(pane.buttons(window.labels.steer))

    def send(self) -> Outcome:
        """Raises only before the button is pressed."""
        self._enter()
        button = self._button()
        outcome: Outcome = "steered" if is_one_of(button.name, self.window.labels.steer) else "sent"
        try:
            with tree.errors_as_refusals():
                button.element.press()
                self.window.wait(self._was_taken)
                if is_one_of(button.name, self.window.labels.queue) and (steer := self._steer_once_queued()):
                    steer.element.press()
                    outcome = "steered"
        except Refused as refusal:
            logger.warning("After pressing %s: %s", button.name, refusal.reason)
        return outcome

    def _pane(self, view: View) -> Pane:
        pane = view.pane_at(self.position)
        if not pane or pane.title != self.title:
            raise Refused(
                "The window changed to another chat midway, and the text may be left in a composer. "
                "Send again when nobody is using the app."
            )
        return pane

    def _enter(self) -> None:
        before = self._blank_pane(self.window.look()).composer.text
        self._focus()
        with clipboard.holding(self.text):
            # Taking the focus took time, in which the person may have typed.
            self._require_keyboard(self._blank_pane(self.window.look()))
            system.press_shortcut("a")  # A new chat holds a marker.
            system.press_shortcut("v")
            # The app reads the clipboard when it gets round to it, so keep it until then.
            self.window.wait(lambda view: self._pane(view).composer.text != before)
        if not self.window.wait(lambda view: self._holds_message(self._pane(view)), SETTLE_S):
            raise Refused(
                "The composer does not hold exactly the message: someone typed, or the app changed the text. "
                "It was left as it is. Ask the person to look at it."
            )

    def _blank_pane(self, view: View) -> Pane:
        pane = self._pane(view)
        if view.holds_draft(pane.composer):
            raise self.window.draft_in_the_way(repr(self.title))
        return pane

    def _holds_message(self, pane: Pane) -> bool:
        return same_words(pane.composer.text, self.text)

    def _was_taken(self, view: View) -> bool:
        pane = view.pane_at(self.position)
        return bool(pane and not self._holds_message(pane))

    def _focus(self) -> None:
        self._pane(self.window.look()).composer.element.focus()
        self.window.wait(lambda view: self._has_keyboard(self._pane(view)))

    def _has_keyboard(self, pane: Pane) -> bool:
        return pane.composer.element.focused and system.has_keyboard(self.window.running.pid)

    def _require_keyboard(self, pane: Pane) -> None:
        if not self._has_keyboard(pane):
            raise Refused(
                "The chat's composer does not have the keyboard, so keys would go to another window. "
                "Send again when nobody is using the desktop."
            )

    def _button(self) -> Node:
        def offered(view: View) -> list[Node]:
            pane, labels = self._pane(view), self.window.labels
            if not self._holds_message(pane):
                return []
            steer = [] if self.others_are_queued else pane.buttons(labels.steer)
            return pane.buttons(labels.send) or pane.buttons(labels.queue) or steer

        if buttons := self.window.wait(offered, SETTLE_S):
            return buttons[-1]  # Any that a message holds come before the composer's.
        with suppress(Refused):
            self._take_back()
        raise self.window.missing("enabled Send button", "send")

    def _take_back(self) -> None:
        """Left there, the message would be a draft in the way of every later one."""
        pane = self._pane(self.window.look())
        if self._holds_message(pane) and self._has_keyboard(pane):
            system.press_shortcut("a")
            system.press_key("Backspace")
            self.window.wait(self._was_taken, SETTLE_S)

    def _steer_once_queued(self) -> Node | None:
        """None if the turn ended meanwhile, so that the message went as an ordinary one."""

        def ours(view: View) -> Node | None:
            buttons = self._pane(view).buttons(self.window.labels.steer)
            found = list(filter(self._is_beside_message, buttons)) if self.others_are_queued else buttons
            return found[0] if len(found) == 1 else None

        return self.window.wait(ours, SETTLE_S)

    def _is_beside_message(self, button: Node) -> bool:
        """Each queued message has its own Steer button, and the others are the person's to press."""
        start = squeezed(self.text)[:PREVIEW_CHARS]
        for row in button.ancestors():
            if sum(node.role == "button" for node in row.named(self.window.labels.steer)) > 1:
                break
            if any(node.role == "text_area" for node in row.walk()):
                break
            if start in squeezed(row.text):
                return True
        return False
