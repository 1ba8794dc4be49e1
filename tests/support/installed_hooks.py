"""The hook as a client runs it: the installed command, in a process of its own, with its real patience."""

import json
import subprocess

from bridge.hooks import program


def run(command, payload):
    done = subprocess.run(command, shell=True, input=payload, capture_output=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


def denial(chat, use):
    """Why the call is denied, or nothing. `use` holds the hook's fields, or is its whole payload."""
    payload = use if isinstance(use, bytes) else json.dumps(chat.payload("PreToolUse", **use)).encode()
    verdict = json.loads(run(program.command(chat.client), payload)[1] or "{}")
    return verdict.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
