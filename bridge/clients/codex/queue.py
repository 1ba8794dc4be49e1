"""Codex's queue: the one way into a chat that another process holds."""

import uuid

from bridge.clients.codex import app_server


async def queue_message(thread_id: str, text: str) -> None:
    """Queue text as a user turn of its own, after the running one.

    Success says nothing about the chat being open: a closed one runs the message when it is next resumed.
    `codex queue` does the same, but takes the text on its command line, where other users can read it.
    """
    async with app_server.private(experimental=True) as codex:
        await codex.request(
            "thread/queue/add",
            threadId=thread_id,
            clientUserMessageId=str(uuid.uuid4()),
            input=[{"type": "text", "text": text}],
        )
