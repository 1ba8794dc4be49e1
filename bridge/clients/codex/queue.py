"""`codex queue`: the one way into a chat that another process holds."""

import asyncio
import subprocess

from bridge.clients.programs import client_environment, find_program
from rooms.refused import Refused

# It only writes a row, but a cold start on a busy machine takes seconds.
QUEUE_TIMEOUT_S = 30


async def queue_message(thread_id: str, text: str) -> None:
    """Queue text as a user turn of its own, after the running one.

    Success says nothing about the chat being open: a closed one runs the message when it is next resumed.
    """
    argv = [find_program("codex"), "queue", f"--thread={thread_id}", f"--message={text}"]
    if argv[0].lower().endswith((".cmd", ".bat")):
        raise Refused(f"{argv[0]} is a batch file, which would run parts of the text. Put codex.exe on PATH.")
    try:
        done = await asyncio.to_thread(
            subprocess.run, argv, env=client_environment(), input=b"", capture_output=True, timeout=QUEUE_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        raise Refused("`codex queue` did not finish. Read the chat before you send the message again.") from None
    except (OSError, ValueError) as error:
        raise Refused(f"`codex queue` could not be started: {error}.") from None
    if done.returncode:
        raise Refused(f"`codex queue` failed: {done.stderr.decode(errors='replace').strip()[-500:]}")
