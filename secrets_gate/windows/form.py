"""The text that an editor or a text window opens: the answer on top, the request under a marker line."""

from secrets_gate.question import Question

MARKER = "# ---- Meat Proxy: this line and all below it are left out ----"
WIDTH = 68  # With its "# ", it fits a popup over an 80-column terminal.
HOW = {
    "secret": "Put the secret above the marker, save and quit. Leave it empty to refuse.",
    "text": "Edit the text above the marker and save it. Delete it to refuse.",
}


def write(question: Question) -> str:
    return "\n".join([question.draft.replace("\r\n", "\n").rstrip("\n"), *_request(question), ""])


def read(question: Question, saved: str) -> str:
    lines = saved.replace("\r\n", "\n").split("\n")
    markers = [number for number, line in enumerate(lines) if MARKER in line]
    if markers:
        # The last one, since a draft may quote it. A paste may have landed on the marker's own line.
        return "\n".join([*lines[: markers[-1]], lines[markers[-1]].partition(MARKER)[0]])
    ours = set(_request(question))
    return "\n".join(line for line in lines if line.rstrip() not in ours)


def _request(question: Question) -> list[str]:
    return [MARKER, *(f"# {line}".rstrip() for line in [*question.lines(WIDTH), "", HOW[question.kind]])]
