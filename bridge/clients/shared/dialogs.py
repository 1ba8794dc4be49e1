"""A client's own dialog: its questions, and waiting for an answer to them from the board or the shell."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from bridge.hooks.payloads import Hook
from rooms.core.database import in_database
from rooms.models import Ask, Dialog
from rooms.work import dialogs
from rooms.work.asks import Question


def labelled(questions: list[Any]) -> list[Question]:
    """The form that several clients use, with a label and a description to each option. All of them, or none."""
    try:
        return [_labelled(question) for question in questions]
    except (AttributeError, KeyError, TypeError):
        return []


def _labelled(question: dict[str, Any]) -> Question:
    options = question.get("options") or []
    text, labels = question["question"], [option["label"] for option in options]
    if not all(isinstance(words, str) for words in (text, *labels)):
        raise TypeError
    notes = [f"- {option['label']}: {option['description']}" for option in options if option.get("description")]
    if question.get("multiSelect"):
        notes.append("\nTo choose several, write them with commas between.")
    return Question(text, options=labels, detail="\n".join(notes))


async def answers_before(closing: Coroutine[Any, Any, None], dialog: Dialog) -> list[Ask]:
    """Nothing if the person answers in the chat first."""
    closed, answers = asyncio.create_task(closing), asyncio.create_task(dialogs.answers(dialog))
    try:
        await asyncio.wait([closed, answers], return_when=asyncio.FIRST_COMPLETED)
        return [] if closed.done() else answers.result()
    finally:
        closed.cancel()
        answers.cancel()


async def close(dialog: Dialog) -> None:
    await in_database(dialogs.close, dialogs.unclosed(pk=dialog.pk))


def begin(hook: Hook, key: str, questions: list[Question]) -> Dialog | None:
    # An answer goes back through the client's own files and sockets, which another machine's are not among.
    return None if hook.machine else dialogs.begin(hook.chat, hook.event.tool.name, key, questions)
