"""What accessibility cannot do: say which window has the keyboard, press keys, open links, and wait for an app."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from rooms.home.refused import Refused

ON_X11 = sys.platform not in ("win32", "darwin")
X11_PROGRAMS = ("xdotool", "xclip")
PROGRAM_S = 10  # These answer at once, unless the X server or the clipboard's owner is hung.
STEP_S = 20  # For something that must happen, such as a long chat opening on a busy machine.
SETTLE_S = 3  # For something that may rightly never appear, once the step before it has shown its effect.
POLL_S = 0.1  # About as often as Chromium updates its tree.

Found = TypeVar("Found")


def require_screen() -> None:
    if not ON_X11:
        return
    if os.environ.get("WAYLAND_DISPLAY"):
        raise Refused("Wayland does not tell which window has the keyboard, so typing is unsafe. Use an X11 session.")
    if not os.environ.get("DISPLAY"):
        raise Refused("There is no DISPLAY. Run `meat-proxy rundesktop` in a terminal of the desktop session.")
    if missing := [program for program in X11_PROGRAMS if not shutil.which(program)]:
        raise Refused(f"The desktop driver needs {' and '.join(missing)}. Install what is missing and try again.")


def output_of(*argv: str) -> bytes:
    try:
        return subprocess.run(argv, capture_output=True, timeout=PROGRAM_S).stdout
    except subprocess.TimeoutExpired:
        raise Refused(f"{argv[0]} did not answer in {PROGRAM_S} s. Look for a hung program on the desktop.") from None


def has_keyboard(pid: int | None) -> bool:
    import xa11y

    if ON_X11:  # AT-SPI calls a composer focused even while another program's window is active.
        return output_of("xdotool", "getactivewindow", "getwindowpid").decode().strip() == str(pid)
    return pid is not None and xa11y.App.foreground().pid == pid


def press_shortcut(key: str) -> None:
    import xa11y

    xa11y.input_sim().chord(key, ["Meta" if sys.platform == "darwin" else "Ctrl"])


def press_key(key: str) -> None:
    import xa11y

    xa11y.input_sim().press(key)


@contextmanager
def active_window_kept(pid: int | None) -> Iterator[None]:
    """On X11, hand the keyboard back afterwards, unless the person has already taken it elsewhere."""
    before = output_of("xdotool", "getactivewindow").decode().strip() if ON_X11 else ""
    try:
        yield
    finally:
        if before:
            with suppress(Refused):
                if has_keyboard(pid):
                    output_of("xdotool", "windowactivate", before)


def open_link(link: str) -> None:
    try:
        if sys.platform == "win32":
            os.startfile(link)
        else:
            quiet = subprocess.DEVNULL
            opener = subprocess.Popen(
                ["xdg-open" if ON_X11 else "open", link],
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                start_new_session=True,
            )
            # xdg-open may last as long as the program that it starts.
            threading.Thread(target=opener.wait, daemon=True).start()
    except OSError as error:
        raise Refused(f"The link to a new chat cannot be opened: {error}. Start the chat in the app.") from None


def wait_for(condition: Callable[[], Found], seconds: float = STEP_S, every: float = POLL_S) -> Found | None:
    """The first true result, or None. It polls, because an app announces nothing that can be relied on.

    The last try starts after the deadline, so one slow try cannot use it up.
    """
    deadline = time.monotonic() + seconds
    while True:
        late = time.monotonic() >= deadline
        if found := condition():
            return found
        if late:
            return None
        time.sleep(every)
