"""A running app, and the checks that come before any action in it."""

from collections.abc import Callable

from bridge.desktop import tree
from bridge.desktop.labels import Labels, how_to_relabel
from bridge.desktop.system import STEP_S, Found, wait_for
from bridge.desktop.view import View
from rooms.home.refused import Refused


class Window:
    def __init__(self, app: str, labels: Labels) -> None:
        self.app, self.labels = app, labels
        self.running = tree.attach(app, labels.app)
        # Drafts that came up with a chat as it opened. The app has shown that it keeps these.
        self.stored_drafts: set[str] = set()

    def peek(self) -> View:
        return View(tree.snapshot(self.running.as_element()), self.labels)

    def look(self) -> View:
        """The app as it is now, unless it is asking the person something."""
        view = self.peek()
        if dialog := view.dialog:
            raise Refused(
                f"The app shows a dialog ({dialog.name or 'unnamed'!r}) that only the person may answer. "
                "Ask them to, then send again."
            )
        return view

    def wait(self, condition: Callable[[View], Found], seconds: float = STEP_S) -> Found | None:
        return wait_for(lambda: condition(self.look()), seconds)

    def missing(self, what: str, label: str) -> Refused:
        return Refused(f"The app shows no {what}. {how_to_relabel(self.app, label)}")

    def draft_in_the_way(self, where: str) -> Refused:
        # The draft is the person's, so the refusal does not quote it to an agent.
        return Refused(
            f"There is an unsent draft in {where}. Ask the person to send or clear it, then send again. "
            f"If that is only the composer's placeholder, set desktop_labels.{self.app}.placeholder."
        )
