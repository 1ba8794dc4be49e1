"""A chat as every client's transcript is boiled down to it: prompts, each with the answer that it got."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rooms.home.limits import shortened

Outcome = Literal["completed", "interrupted", "failed"]

# Enough of an unfinished turn to tell where it is stuck.
RECENT_STEPS = 6
STEP_CHARACTERS = 600


class Entry(NamedTuple):
    """One thing that happened. `start` opens a turn, and an outcome closes it."""

    kind: Literal["start", "prompt", "step", "answer"] | Outcome
    text: str = ""
    # Answers that share this are parts of one message.
    message: str = ""


@dataclass
class Turn:
    prompts: list[str] = field(default_factory=list)
    steps: deque[str] = field(default_factory=lambda: deque(maxlen=RECENT_STEPS))
    answer: str = ""
    outcome: Outcome | None = None
    error: str = ""
    _answer_message: str = ""

    def add(self, entry: Entry) -> None:
        match entry.kind:
            case "start":
                pass
            case "prompt":
                self.prompts.append(entry.text)
                self.outcome = None
            case "step":
                self.steps.append(entry.text)
                self.outcome = None  # A Stop hook can carry a turn on past its answer.
            case "answer":
                same_message = entry.message and entry.message == self._answer_message
                self.answer = f"{self.answer}\n\n{entry.text}" if same_message else entry.text
                self._answer_message = entry.message
            case outcome:
                if self.outcome is None or outcome != "completed":
                    self.outcome, self.error = outcome, entry.text


def step(text: str) -> Entry:
    return Entry("step", shortened(text.strip(), STEP_CHARACTERS))


def last_turns(newest_first: Iterable[Entry], count: int) -> list[Turn]:
    """The last turns, oldest first. No more of the entries is read than they need."""
    turns: list[Turn] = []
    entries: list[Entry] = []
    steps = 0
    for entry in newest_first:
        steps += entry.kind == "step"
        if entry.kind != "step" or steps <= RECENT_STEPS:
            entries.append(entry)
        if entry.kind == "start":
            turns.append(_turn(entries))
            entries, steps = [], 0
            if len(turns) == count:
                break
    if entries:
        turns.append(_turn(entries))
    return turns[::-1]


def _turn(newest_first: list[Entry]) -> Turn:
    turn = Turn()
    for entry in reversed(newest_first):
        turn.add(entry)
    return turn


def text_of(content: object) -> str:
    """The text in a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(
            part["text"] for part in content if isinstance(part, dict) and isinstance(part.get("text"), str)
        )
    return content if isinstance(content, str) else ""
