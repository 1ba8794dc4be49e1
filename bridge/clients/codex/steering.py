"""Starting, steering and interrupting turns on a Codex app-server."""

from typing import Any

from bridge.clients.codex.app_server import AppServer, Declined, ProtocolChanged, thread_status

SANDBOXES = {"read-only": "readOnly", "workspace-write": "workspaceWrite", "danger-full-access": "dangerFullAccess"}


async def open_chat(codex: AppServer, chat_id: str, cwd: str, mode: str) -> str:
    """Load a closed chat or, without an id, begin one. Returns its id."""
    if chat_id:
        opened = await codex.request("thread/resume", threadId=chat_id, excludeTurns=True, sandbox=mode)
    else:
        # Naming a sandbox here would make Codex record the folder as trusted. The first turn names it instead.
        opened = await codex.request("thread/start", cwd=cwd, threadSource="user")
    match opened:
        case {"thread": {"id": str(opened_id)}}:
            return opened_id
    raise ProtocolChanged(f"an opened thread has no id: {opened}")


def held_elsewhere(refusal: Declined) -> bool:
    return "active writer" in refusal.message


async def start_first_turn(codex: AppServer, chat_id: str, text: str, mode: str, *, can_ask: bool) -> None:
    """Start a turn in a chat that was opened for it, in exactly this sandbox, whatever the settings' default is."""
    limits: dict[str, Any] = {"sandboxPolicy": {"type": SANDBOXES[mode]}, "approvalsReviewer": "user"}
    if not can_ask:
        limits["approvalPolicy"] = "never"
    await codex.request("turn/start", threadId=chat_id, input=_input(text), **limits)


async def send(codex: AppServer, chat_id: str, text: str, *, now: bool) -> str:
    """Deliver to a loaded chat, changing none of its settings. Returns what became of the message."""
    status, flags = await thread_status(codex, chat_id)
    outcome = "waiting on approval" if flags else "steered" if status == "active" else "started"
    if now and status == "active" and await interrupt(codex, chat_id):
        outcome = "interrupted"
    # On a busy chat this joins the running turn, and unlike turn/steer it cannot lose a race with the turn's end.
    await codex.request("turn/start", threadId=chat_id, input=_input(text))
    return outcome


async def interrupt(codex: AppServer, chat_id: str) -> bool:
    """False when no turn was running."""
    match await codex.request("thread/turns/list", threadId=chat_id, limit=1):
        case {"data": [{"id": str(turn_id), "status": "inProgress"}]}:
            try:
                await codex.request("turn/interrupt", threadId=chat_id, turnId=turn_id)
            except Declined:
                return False
            return True
    return False


def _input(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text}]
