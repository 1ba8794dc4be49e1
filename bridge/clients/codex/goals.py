"""A Codex chat's goal: read from Codex's own store, and changed through its app-server."""

from typing import NamedTuple

from bridge.clients.codex import app_server, store
from rooms.home.refused import Refused

STATUS_AFTER = {"pause": "paused", "resume": "active"}


class Goal(NamedTuple):
    status: str
    objective: str
    tokens_used: int | None
    token_budget: int | None

    def __str__(self) -> str:
        budget = f" of {self.token_budget}" if self.token_budget else ""
        return f"goal {self.status}, {self.tokens_used or 0}{budget} tokens used: {self.objective}"


def stored_goals() -> dict[str, Goal]:
    """By chat id."""
    return {
        row["thread_id"]: Goal(
            str(row.get("status")), str(row.get("objective")), row.get("tokens_used"), row.get("token_budget")
        )
        for row in store.rows("goals", "thread_goals", ("thread_id", *Goal._fields))
    }


async def change(codex: app_server.AppServer, chat_id: str, action: str, objective: str) -> Goal:
    """Pause, resume or edit, and return what the store then holds. A closed chat stays closed."""
    wanted = {"objective": objective} if action == "edit" else {"status": STATUS_AFTER[action]}
    # No `origin` is given: to Codex that would say that the person asked for this.
    await codex.request("thread/goal/set", threadId=chat_id, **wanted)
    goal = stored_goals().get(chat_id)
    if goal is None or not wanted.items() <= goal._asdict().items():
        raise Refused(f"Codex took the change, but its store now has {goal or 'no goal'}. Read the chat to see why.")
    return goal
