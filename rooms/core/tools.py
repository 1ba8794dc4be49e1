"""The facts about each tool, stated where its function is. The server, `install` and the hooks all read them here."""

from collections.abc import Awaitable, Callable
from enum import Enum
from functools import cache
from typing import Any, NamedTuple, TypeVar

from rooms.core.packages import modules_in
from rooms.home.config import TOOL_GROUPS

Function = TypeVar("Function", bound=Callable[..., Awaitable[Any]])

# They open windows, run commands and read chats where the server is.
OWN_MACHINE_GROUPS = ("human", "chats")


class Effect(Enum):
    READS = "changes nothing"
    WRITES = "changes only Meat Proxy's own records"
    ACTS = "runs a command, or drives another chat"


READS, WRITES, ACTS = Effect


class Tool(NamedTuple):
    function: Callable[..., Awaitable[Any]]
    group: str
    effect: Effect
    # Calling it twice does no harm, so the shim tries again when the connection breaks.
    is_repeatable: bool
    # It counts as the agent's work, which keeps its claims. The rest talk or wait.
    is_work: bool

    @property
    def serves_other_machines(self) -> bool:
        return self.group not in OWN_MACHINE_GROUPS

    @property
    def is_pre_approved(self) -> bool:
        """`install` lets the clients run it unasked. Every other tool keeps the client's prompt."""
        return self.serves_other_machines and self.effect is not ACTS


_declared: dict[str, Tool] = {}


def tool(
    group: str, effect: Effect, *, is_repeatable: bool = False, is_work: bool = False
) -> Callable[[Function], Function]:
    """Declare an async function as the tool of its name. Its docstring costs context in every chat."""

    def declare(function: Function) -> Function:
        _declared[function.__name__] = Tool(function, group, effect, is_repeatable, is_work)
        return function

    return declare


@cache
def declared() -> dict[str, Tool]:
    """By name. The tools stand above every app, so a setting says where they are. Only this needs Django."""
    from django.conf import settings

    modules_in(settings.TOOLS_PACKAGE)
    return _declared


def pre_approved() -> list[str]:
    names = [name for name, each in declared().items() if each.is_pre_approved]
    return sorted(names, key=lambda name: (TOOL_GROUPS.index(declared()[name].group), name))


def is_work(name: str) -> bool:
    return name in declared() and declared()[name].is_work
