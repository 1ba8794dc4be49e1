"""The tools. Each is a function under `@tool`, which only parses, calls a rule and formats.

`install` imports them to learn their names, so nothing here imports the MCP SDK, which is slow to load.
"""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from rooms.core.database import in_database
from rooms.members import callers
from rooms.members.callers import Caller, Evidence, Visit

P = ParamSpec("P")
T = TypeVar("T")

# What the running call says about its chat.
current_evidence: ContextVar[Evidence] = ContextVar("current_evidence")
current_visit: ContextVar[Visit] = ContextVar("current_visit")


class Answer(NamedTuple):
    """A tool's result: text for a model, and the same facts for a shell verb's `--json`."""

    text: str
    data: dict[str, Any] | None = None


def as_caller(work: Callable[Concatenate[Caller, P], T], /, *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
    """Inside a tool: work out who is calling, and run `work(caller, ...)` on the database's thread."""
    evidence, visit = current_evidence.get(), current_visit.get(Visit())
    return in_database(lambda: work(replace(callers.identify(evidence), visit=visit), *args, **kwargs))
