"""The questions in a client's own dialog."""

from typing import Any, NamedTuple


class Shown(NamedTuple):
    text: str
    options: list[str]
    detail: str = ""
    approval: bool = False


def labelled(questions: list[Any]) -> list[Shown]:
    """The form that both clients use, with a label and a description to each option. All of them, or none."""
    try:
        return [_labelled(question) for question in questions]
    except (AttributeError, KeyError, TypeError):
        return []


def _labelled(question: dict[str, Any]) -> Shown:
    options = question.get("options") or []
    text, labels = question["question"], [option["label"] for option in options]
    if not all(isinstance(words, str) for words in (text, *labels)):
        raise TypeError
    notes = [f"- {option['label']}: {option['description']}" for option in options if option.get("description")]
    if question.get("multiSelect"):
        notes.append("\nTo choose several, write them with commas between.")
    return Shown(text, labels, "\n".join(notes))
