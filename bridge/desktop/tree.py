"""An app's accessibility tree: finding it, taking a snapshot and printing it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from bridge.desktop.labels import is_one_of, labels_of
from rooms.home.refused import Refused

if TYPE_CHECKING:
    import xa11y

TURN_ON = "On Linux, start it with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility."
SNAPSHOT_TRIES = 3  # An element can vanish halfway through a walk while the app redraws.


class Node:
    """An element and all beneath it, as they were when read."""

    def __init__(self, element: xa11y.Element, parent: Node | None = None) -> None:
        self.element, self.parent = element, parent
        self.role, self.name = element.role, element.name or ""
        self.in_page: bool = self.role == "web_area" or bool(parent and parent.in_page)
        # The frame around a page holds hundreds of hidden parts. Inside the page, hidden may mean scrolled away.
        skipped = parent is not None and self.role == "group" and not self.in_page and not element.visible
        self.children = [] if skipped else [Node(child, self) for child in element.children()]

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> Iterator[Node]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def named(self, labels: tuple[str, ...]) -> list[Node]:
        return [node for node in self.walk() if node.name and is_one_of(node.name, labels)]

    @property
    def text(self) -> str:
        """What it shows. A rich editor's own value is only a U+FFFC for each paragraph."""
        pieces = [node.name for node in self.walk() if node.role == "static_text"]
        return " ".join(pieces or [self.element.value or ""]).replace("\ufffc", "").strip()


def require_extra() -> None:
    try:
        import pyperclip  # noqa: F401
        import xa11y  # noqa: F401
    except ImportError as error:
        raise Refused(
            f"The desktop driver needs the `desktop` extra ({error}). Install meat-proxy[desktop] and try again."
        ) from None


@contextmanager
def errors_as_refusals() -> Iterator[None]:
    import xa11y

    try:
        yield
    except xa11y.XA11yError as error:
        raise Refused(
            f"Accessibility failed: {error}. Check that the app is open in this desktop session "
            f"and that this program may use accessibility. {TURN_ON}"
        ) from None


def attach(app: str, names: tuple[str, ...]) -> xa11y.App:
    import xa11y

    running = xa11y.App.list()
    for name in names:
        for candidate in running:
            if is_one_of(candidate.name, (name,)):
                return candidate
    raise Refused(
        f"No window of {' or '.join(names)} was found. Open the app and click into it once. {TURN_ON} "
        f"If it is among these, set desktop_labels.{app}.app: {[candidate.name for candidate in running]}."
    )


def snapshot(element: xa11y.Element) -> Node:
    import xa11y

    for _ in range(SNAPSHOT_TRIES - 1):
        with suppress(xa11y.PlatformError):
            return Node(element)
    return Node(element)


def dump(app: str) -> str:
    """The tree that the driver sees, one element a line."""
    require_extra()
    with errors_as_refusals():
        return "\n".join(_lines(snapshot(attach(app, labels_of(app).app).as_element()), 0))


def _lines(node: Node, depth: int) -> Iterator[str]:
    states = [state for state in ("focused", "selected", "editable", "modal") if getattr(node.element, state)]
    # repr keeps a chat's text on its line and its escape codes out of the terminal.
    yield "  " * depth + " ".join([node.role, *([repr(node.name)] if node.name else []), *states])
    for child in node.children:
        yield from _lines(child, depth + 1)
