"""How long the desktop driver takes to send to the stand-in page, by the length of the chat on show."""

from tests.support import isolation  # isort: skip

import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

from tests.support.desktop.stand_in import CALLER, Desktop, Screen

RUNS = 3


def seconds_to_send(desktop, paragraphs):
    transcript, answer = isolation.ROOT / "transcript", isolation.ROOT / "answer"
    transcript.write_text("")
    desktop.on_message = lambda message: transcript.write_text(json.dumps(message["text"]))
    desktop.show("codex", chats=["Here", "There"], open=["Here"], said={"There": ["Some words"] * paragraphs})
    request = {"app": "codex", "title": "There", "text": "Hello", "transcript": str(transcript)}
    start = time.monotonic()
    subprocess.run(
        [sys.executable, "-I", CALLER, answer], input=json.dumps(request).encode(), env=os.environ | desktop.env
    )
    assert answer.read_text() == "sent", answer.read_text()
    return time.monotonic() - start


if __name__ == "__main__":
    with ExitStack() as stack:
        (isolation.ROOT / "screen").mkdir()
        stand_in = Desktop(Screen(isolation.ROOT / "screen", stack))
        for length in (0, 200):
            median = statistics.median(seconds_to_send(stand_in, length) for _ in range(RUNS))
            print(f"open, send and put back, {length} paragraphs on show: {median:.1f} s (median of {RUNS})")
