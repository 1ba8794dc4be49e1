"""How a module in `panels` adds to the board. See docs/reference/extending.md.

All but actions run on every update of an open board: they must only read, and read little.
"""

from bisect import insort
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from meatproxy_site.board.view import View
from rooms.models import Agent

Context = Mapping[str, Any]
Fill = Callable[[View], Context | None]
FillRows = Callable[[list[Agent]], Mapping[int, Context]]
Action = TypeVar("Action", bound=Callable[..., str | None])
Function = TypeVar("Function")


@dataclass(frozen=True)
class Part(Generic[Function]):
    position: str
    template: str
    order: int
    fill: Function


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    template: str
    order: int
    fill: Fill
    icon: str


SLOTS: list[Part[Fill]] = []
AGENT_SLOTS: list[Part[FillRows]] = []
PAGES: dict[str, Page] = {}
ACTIONS: dict[str, Callable[..., str | None]] = {}
ENDINGS: dict[str, Callable[..., str | None]] = {}


def slot(position: Literal["side", "header", "banner"], template: str, *, order: int = 50) -> Callable[[Fill], Fill]:
    """Show a template with the context that the function returns, or nothing if it returns None."""

    def register(fill: Fill) -> Fill:
        insort(SLOTS, Part(position, template, order, fill), key=lambda part: part.order)
        return fill

    return register


def agent_slot(
    position: Literal["detail", "action"], template: str, *, order: int = 50
) -> Callable[[FillRows], FillRows]:
    """Add to agents' rows. The function gets all the agents shown, and returns contexts by agent id."""

    def register(fill: FillRows) -> FillRows:
        insort(AGENT_SLOTS, Part(position, template, order, fill), key=lambda part: part.order)
        return fill

    return register


def page(name: str, title: str, template: str, *, order: int = 50, icon: str = "list") -> Callable[[Fill], Fill]:
    """A live page at /<name>/, with an entry in the navigation."""

    def register(fill: Fill) -> Fill:
        PAGES[name] = Page(name, title, template, order, fill, icon)
        return fill

    return register


def action(route: str) -> Callable[[Action], Action]:
    """A POST to /do/<route>, named `do:<function>`. The text that it returns or refuses with is shown."""

    def register(function: Action) -> Action:
        ACTIONS[route] = function
        return function

    return register


def ending(route: str) -> Callable[[Action], Action]:
    """A GET of /ending/<route>, named `ending:<function>`: why a form is gone, for whoever was typing in it."""

    def register(function: Action) -> Action:
        ENDINGS[route] = function
        return function

    return register
