"""A Codex chat's goal: read from Codex's own store, and changed through its app-server."""

from bridge.clients.codex import app_server, steering, transcripts
from bridge.clients.codex.transcripts import store
from bridge.steering.order import Order, check_rights
from bridge.transcripts.saved_chat import Goal
from rooms.home.refused import Refused

STATUS_AFTER = {"pause": "paused", "resume": "active"}


def stored_goals() -> dict[str, Goal]:
    """By chat id."""
    return {
        row["thread_id"]: Goal(
            str(row.get("status")), str(row.get("objective")), row.get("tokens_used"), row.get("token_budget")
        )
        for row in store.rows("goals", "thread_goals", ("thread_id", *Goal._fields))
    }


async def change(order: Order) -> str:
    if order.kind != "pause":
        await check_rights(order, is_open=True)
    async with steering.nearest_server(order.chat_id) as codex:
        goal = await _set(codex, order.chat_id, order.kind, order.text)
        if order.chat_id in await app_server.loaded_threads(codex):
            return str(goal)
    if transcripts.is_open(order.chat_id):
        return f"{goal}\nAnother Codex process holds this chat, and may not act on the change until its next turn."
    return f"{goal}\nThe chat is closed and stays closed. `send_message` opens it."


async def _set(codex: app_server.AppServer, chat_id: str, action: str, objective: str) -> Goal:
    """Pause, resume or edit, and return what the store then holds. A closed chat stays closed."""
    wanted = {"objective": objective} if action == "edit" else {"status": STATUS_AFTER[action]}
    # No `origin` is given: to Codex that would say that the person asked for this.
    await codex.request("thread/goal/set", threadId=chat_id, **wanted)
    goal = stored_goals().get(chat_id)
    if goal is None or not wanted.items() <= goal._asdict().items():
        raise Refused(f"Codex took the change, but its store now has {goal or 'no goal'}. Read the chat to see why.")
    return goal
