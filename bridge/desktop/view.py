"""What a snapshot of an app shows: its mode, its sidebar, its panes and whatever is in the way."""

import re
from dataclasses import dataclass

from bridge.desktop.labels import Labels, is_one_of
from bridge.desktop.tree import Node

EDITORS = ("text_area", "text_field")
MODE_SWITCHES = ("tab", "radio_button", "switch")
SIDEBAR_ENTRIES = ("button", "link", "list_item", "tree_item")
# What a link puts in a new chat's composer, so that the driver can tell that chat from any other empty one.
MARKER = "Meat Proxy is opening chat {}"
ANY_MARKER = re.compile(MARKER.format("[0-9a-f]+"))


@dataclass
class Pane:
    """One chat on show. A split window has several."""

    position: int
    root: Node
    composer: Node

    @property
    def title(self) -> str:
        """The first heading. Later ones belong to messages, which may say anything."""
        return next((node.name for node in self.root.walk() if node.role == "heading"), "")

    def buttons(self, labels: tuple[str, ...]) -> list[Node]:
        return [node for node in self.root.named(labels) if node.role == "button" and node.element.enabled]


class View:
    def __init__(self, root: Node, labels: Labels) -> None:
        self.root, self.labels = root, labels
        self.sidebar = next((node for node in root.named(labels.sidebar) if _is_container(node)), None)
        composers = [node for node in root.named(labels.composer) if node.role in EDITORS]
        self.panes = [Pane(place, self._pane_around(box, composers), box) for place, box in enumerate(composers)]

    def _pane_around(self, composer: Node, composers: list[Node]) -> Node:
        """The most of the page that holds neither another composer nor the sidebar."""
        others = [node for node in (*composers, self.sidebar) if node and node is not composer]
        shared = {ancestor for other in others for ancestor in other.ancestors()}
        return [composer, *(node for node in composer.ancestors() if node.in_page and node not in shared)][-1]

    def panes_titled(self, title: str) -> list[Pane]:
        return [pane for pane in self.panes if is_one_of(pane.title, (title,))]

    def pane_at(self, position: int) -> Pane | None:
        return self.panes[position] if position < len(self.panes) else None

    def entries(self, names: tuple[str, ...]) -> list[Node]:
        """What to press in the sidebar. An entry may show more than its title, such as its age."""
        found = (
            next((node for node in (match, *match.ancestors()) if node.role in SIDEBAR_ENTRIES), None)
            for match in (self.sidebar.named(names) if self.sidebar else [])
            if not any(inner.named(names) for inner in match.children)
        )
        return list(dict.fromkeys(entry for entry in found if entry))

    def mode_switch(self, names: tuple[str, ...]) -> Node | None:
        return next((node for node in self.root.named(names) if node.role in MODE_SWITCHES and node.in_page), None)

    def in_mode(self, names: tuple[str, ...]) -> bool:
        return bool((switch := self.mode_switch(names)) and _is_on(switch))

    def mode_beside(self, switch: Node) -> str | None:
        siblings = switch.parent.children if switch.parent else []
        return next((node.name for node in siblings if _is_on(node)), None)

    @property
    def dialog(self) -> Node | None:
        for node in self.root.walk():
            if node.element.visible and (node.role == "dialog" or node.element.modal):
                return node
        return None

    def holds_draft(self, editor: Node) -> bool:
        if any(node.role == "image" for node in editor.walk()):
            return True
        # A placeholder that CSS draws is in the tree like typed text.
        blank = not editor.text or is_one_of(editor.text, (editor.name, *self.labels.placeholder))
        return not blank and not ANY_MARKER.fullmatch(editor.text)

    @property
    def drafts(self) -> set[str]:
        """The unsent text of every editor, in whichever mode the app is."""
        editors = [node for node in self.root.walk() if node.role == "text_area" and node.element.editable]
        return {box.text for box in editors + [pane.composer for pane in self.panes] if self.holds_draft(box)}


def _is_container(node: Node) -> bool:
    return bool(node.children) and node.role not in ("heading", *SIDEBAR_ENTRIES)


def _is_on(switch: Node) -> bool:
    return switch.element.selected or switch.element.checked == "on"
