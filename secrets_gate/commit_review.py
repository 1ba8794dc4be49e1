"""What the commit-msg hook runs: the human reviews an agent's commit message before the commit is made."""

import os
import subprocess
import sys
from pathlib import Path

from rooms.refused import Refused
from secrets_gate import edit
from secrets_gate.processes import unwind_on_signals

WAIT_S = 100  # Under the two minutes for which Claude Code lets a shell command run.
ABORT = 75  # Python's own failures exit with 1 or 2, and a broken install must not stop commits.
OFF_SWITCH = "~/.local/state/commit-review-off"


def main(message: Path) -> int:
    if Path(OFF_SWITCH).expanduser().exists():
        return 0
    unwind_on_signals()
    staged = subprocess.run(["git", "diff", "--cached", "--stat=64", "--no-color"], capture_output=True).stdout
    purpose = f"commit message for {Path.cwd().name}"
    try:
        outcome = edit.review(message, "agent", purpose, staged.decode(errors="replace"), "COMMIT_EDITMSG", _wait())
    except (Refused, OSError) as error:
        print(f"The commit message was not reviewed. {error}", file=sys.stderr)
        return 0
    if outcome == edit.Exit.REFUSED:
        print("The human rejected this commit message. Ask them what to change before you retry.", file=sys.stderr)
        return ABORT
    return 0


def _wait() -> int:
    try:
        return edit.seconds(os.environ.get("COMMIT_REVIEW_WAIT") or str(WAIT_S))
    except ValueError as error:
        print(f"COMMIT_REVIEW_WAIT must be {error}. Waiting {WAIT_S} s.", file=sys.stderr)
        return WAIT_S


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
