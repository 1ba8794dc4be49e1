"""Calls the driver in a process of its own, as a runner does. The request is on stdin; the answer goes to a file."""

import json
import sys
from pathlib import Path

from bridge.desktop import driver, labels, navigation, tree
from rooms.home.refused import Refused


def answer(app, transcript, text=None, title=None, folder=None, impatient=False):
    def arrived():
        return any(labels.same_words(json.loads(row), text) for row in Path(transcript).read_text().splitlines())

    if impatient:
        driver.ARRIVAL_S, navigation.NEW_CHAT_S = 1, 5
    try:
        if text is None:
            return tree.dump(app)
        return driver.deliver(app, text, arrived=arrived, title=title, folder=folder and Path(folder))
    except Refused as refusal:
        return f"{type(refusal).__name__}: {refusal.reason}"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(answer(**json.load(sys.stdin)))
