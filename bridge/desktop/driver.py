"""Delivering one message through a desktop app's window."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import filelock

from bridge.desktop import navigation, system, tree
from bridge.desktop.composer import Composer, Outcome
from bridge.desktop.labels import labels_of
from bridge.desktop.system import wait_for
from bridge.desktop.view import Pane
from bridge.desktop.window import Window
from rooms.home.config import config
from rooms.home.refused import Refused

MAX_CHARS = 40_000  # The longest message body, and room for the line that names its sender.
TURN_S = 300  # Time for several deliveries ahead of this one.
ARRIVAL_S = 120  # A busy chat records a message only after the tool call under way.
ARRIVAL_POLL_S = 0.5  # Each try reads a transcript.


class MaybeSent(Refused):
    """The button was pressed but the message was not seen to arrive. Sending again could deliver it twice."""


def require_usable() -> None:
    """Touches no window, so the server can ask before it makes a job."""
    if not config().desktop:
        raise Refused(
            "This needs the experimental desktop driver, which is off. "
            f"The person can turn it on with `desktop = true` in {config().file}."
        )
    tree.require_extra()


def deliver(
    app: str, text: str, *, arrived: Callable[[], bool], title: str | None = None, folder: Path | None = None
) -> Outcome:
    """Send `text` to the chat with this `title`, or to a new chat in `folder`, and block until `arrived()`.

    After any refusal but MaybeSent, nothing was sent.
    """
    try:
        require_usable()
        labels = labels_of(app)
        _require_plain(text)
        bring_up = _opener(title, folder)
        system.require_screen()
        with _only_driver(), tree.errors_as_refusals():
            window = Window(app, labels)
            with navigation.in_front(window), navigation.coding_mode(window), navigation.chats_kept(window):
                outcome = Composer(window, bring_up(window), text).send()
    except Refused as refusal:
        raise Refused(f"{refusal.reason} Nothing was sent.") from None
    _require_arrival(arrived)
    return outcome


def _require_plain(text: str) -> None:
    if not text.strip():
        raise Refused("The message is empty. Give it some text.")
    if len(text) > MAX_CHARS:
        raise Refused(f"The message has {len(text):,} characters, and the limit is {MAX_CHARS:,}. Shorten it.")
    if text.lstrip().startswith(("/", "!")):
        raise Refused("The app would run a message that starts with / or ! as a command. Start it with a word.")
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cs") and character not in "\t\r\n":
            raise Refused(f"The message holds {character!r}, which cannot be pasted. Remove it.")


def _opener(title: str | None, folder: Path | None) -> Callable[[Window], Pane]:
    if title and title.strip() and not folder:
        return partial(navigation.open_chat, title=title)
    if title or not folder:
        raise Refused("Name either the title of a chat or a folder for a new one.")
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder. Name one that exists.")
    return partial(navigation.open_new_chat, folder=folder.absolute())


@contextmanager
def _only_driver() -> Iterator[None]:
    config().home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with filelock.FileLock(config().home / "desktop.lock", timeout=TURN_S):
            yield
    except filelock.Timeout:
        raise Refused(f"Other messages have kept the desktop busy for {TURN_S} s. Send again later.") from None


def _require_arrival(arrived: Callable[[], bool]) -> None:
    try:
        if wait_for(arrived, ARRIVAL_S, ARRIVAL_POLL_S):
            return
        cause = f"It is not in the transcript after {ARRIVAL_S} s."
    except Refused as refusal:
        cause = refusal.reason
    raise MaybeSent(
        f"The message may have been sent: its button was pressed. {cause} It may still be queued in the app "
        "or waiting in the composer. Read the chat before you send it again."
    )
