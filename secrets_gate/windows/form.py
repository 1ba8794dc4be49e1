"""The text that an editor or a text window opens: the answer, and the request beyond a marker line.

An editor's cursor starts at the top, so there the answer comes first. zenity's starts at the end.
"""

from secrets_gate.question import Question

MARKER = "# ---- Meat Proxy: this line and all below it are left out ----"
TOP_MARKER = "# ---- Meat Proxy: this line and all above it are left out ----"
WIDTH = 68  # With its "# ", it fits a popup over an 80-column terminal.
HOW = {
    "secret": "Put the secret above the marker and save. Leave it empty to refuse.",
    "text": "Save and quit to send the text. Quit without saving to refuse.",
}


def answer_first(question: Question) -> str:
    return "\n".join([question.draft.rstrip("\n"), MARKER, *_request(question), "#", f"# {HOW[question.kind]}", ""])


def request_first(question: Question) -> str:
    return "\n".join([*_request(question), TOP_MARKER, question.draft.rstrip("\n")])


def read_answer_first(question: Question, saved: str) -> str:
    answer, marker, _ = saved.rpartition(f"{MARKER}\n")  # The last one, since a draft may quote it.
    return answer if marker else _without_request(question, saved)


def read_request_first(question: Question, saved: str) -> str:
    _, marker, answer = saved.partition(f"\n{TOP_MARKER}")
    return answer if marker else _without_request(question, saved)


def _without_request(question: Question, saved: str) -> str:
    """For when the marker was deleted."""
    ours = {MARKER, TOP_MARKER, *_request(question), f"# {HOW[question.kind]}"}
    return "\n".join(line for line in saved.split("\n") if line.rstrip() not in ours)


def _request(question: Question) -> list[str]:
    return [f"# {line}".rstrip() for line in question.lines(WIDTH)]
