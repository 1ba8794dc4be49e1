"""The human's own window program: one JSON line in, one out."""

import json
import math
import shutil
from collections.abc import Mapping, Sequence

from rooms.home.config import config
from secrets_gate.question import Question
from secrets_gate.windows.contract import UNLOCKED, CannotOpen, Closed, Lifetime, converse


def obstacle(environ: Mapping[str, str]) -> str | None:
    if not config().exec:
        return "the exec setting names no program"
    return None if shutil.which(config().exec[0]) else f"{config().exec[0]} was not found"


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    return exchange(config().exec, question, environ, lifetime)


def exchange(argv: Sequence[str], question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    request = question._asdict() | {
        "label": question.label,
        "title": question.title,
        "text": "\n".join(question.lines()),
        "prompt": question.prompt,
        "timeout_s": math.ceil(lifetime.remaining),
    }
    dialog = converse(argv, json.dumps(request) + "\n", environ, lifetime)
    code, printed = dialog.process.returncode, dialog.stdout.data().removeprefix(UNLOCKED)
    if code > 0 and not printed.strip():
        raise CannotOpen(f"its program exited with {code} and no answer")
    try:
        match json.loads(printed):
            case {"cancelled": True}:
                return None
            case {"value": str(value)} if code == 0:
                return value.encode().decode()  # JSON can spell half of a character, which no program can be given.
    except ValueError:
        pass
    # What it printed is not quoted: it may be the secret.
    raise Closed("failed", 'the window program did not print {"value": "..."} or {"cancelled": true} and exit with 0')
