"""Borrowing the clipboard, since pasting is the one way to enter any text into the apps' editors."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from bridge.desktop import system
from bridge.desktop.system import wait_for
from rooms.home.refused import Refused

XCLIP = ("xclip", "-selection", "clipboard")


@contextmanager
def holding(text: str) -> Iterator[None]:
    import pyperclip

    try:
        put_back = _save()
        try:
            pyperclip.copy(text)
            # Pasting too early would put what the person copied into the chat.
            if not wait_for(lambda: _holds(text)):
                raise Refused("Another program keeps taking the clipboard. Stop it, then send again.")
            yield
        finally:
            if _holds(text):  # Otherwise the person has copied something newer.
                put_back()
    except pyperclip.PyperclipException as error:
        raise Refused(f"The clipboard cannot be used: {error}") from None


def _holds(text: str) -> bool:
    import pyperclip

    return not _kind_unless_text() and pyperclip.paste() == text


def _save() -> Callable[[], object]:
    import pyperclip

    if kind := _kind_unless_text():
        content = system.output_of(*XCLIP, "-o", "-t", kind)
        quiet = subprocess.DEVNULL
        return partial(subprocess.run, [*XCLIP, "-t", kind], input=content, stdout=quiet, stderr=quiet)
    return partial(pyperclip.copy, pyperclip.paste())


def _kind_unless_text() -> str | None:
    """The media type of a picture or the like, which pyperclip cannot carry. Only X11 is asked."""
    kinds = system.output_of(*XCLIP, "-o", "-t", "TARGETS").decode(errors="replace").split() if system.ON_X11 else []
    if "UTF8_STRING" in kinds:
        return None
    return "image/png" if "image/png" in kinds else next((kind for kind in kinds if "/" in kind), None)
