"""What the commit-msg hook runs: the human reviews an agent's commit message before the commit is made."""

import os
import sys
from pathlib import Path

from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.repositories import git
from secrets_gate import windows
from secrets_gate.programs import commit_hook, edit
from secrets_gate.programs.hook_scripts import ABORT
from secrets_gate.runwindows.processes import unwind_on_signals
from secrets_gate.windows.contract import BUSY, UNFINISHED

WAIT_S = 100  # Under the two minutes for which Claude Code lets a shell command run.
OFF_SWITCH = "~/.local/state/commit-review-off"


def main(message: Path) -> int:
    commit_hook.upgrade()
    if Path(OFF_SWITCH).expanduser().exists():
        return 0
    unwind_on_signals()
    staged = os.fsencode(git.run(".", ["diff", "--cached", "--stat=64", "--no-color"]).printed)
    purpose = f"commit message for {Path.cwd().name}"
    try:
        question = edit.question_for(message, "agent", purpose, staged.decode(errors="replace"), "COMMIT_EDITMSG")
        answer = windows.ask(question, os.environ, _wait(), seconds_once_unlocked=config().timeout_s)
    except (Refused, OSError) as error:
        print(f"The commit message was not reviewed. {error}", file=sys.stderr)
        return 0
    if answer.status == "answered":
        message.write_text(f"{answer.value}\n", encoding="utf-8")
    elif answer.status == "cancelled":
        print("The human rejected this commit message. Ask them what to change before you retry.", file=sys.stderr)
        return ABORT
    elif answer.status == "failed" or answer.reason in (UNFINISHED, BUSY):
        print(f"The review did not finish ({answer.reason}), so nothing was committed. Retry.", file=sys.stderr)
        return ABORT
    else:
        print(f"The commit message was not reviewed ({answer.reason or 'nobody answered'}).", file=sys.stderr)
    return 0


def _wait() -> int:
    try:
        return edit.seconds(os.environ.get("COMMIT_REVIEW_WAIT") or str(WAIT_S))
    except ValueError as error:
        print(f"COMMIT_REVIEW_WAIT must be {error}. Waiting {WAIT_S} s.", file=sys.stderr)
        return WAIT_S


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
