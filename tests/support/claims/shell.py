"""A chat's shell calls: the hooks that a real client fires, around the real command."""

import subprocess
import uuid
from contextlib import contextmanager


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call_{uuid.uuid4().hex}"}


def ask(chat, command):
    return chat.hook("PreToolUse", **bash(command))


def run(chat, command, obedient=True):
    """What the chat is told before the command if it is denied, and otherwise after it."""
    use = bash(command)
    if (before := chat.hook("PreToolUse", **use)).refused and obedient:
        return before
    failed = subprocess.run(["bash", "-c", command], cwd=chat.cwd, capture_output=True).returncode
    return chat.hook("PostToolUseFailure" if failed and chat.client == "claude" else "PostToolUse", **use)


@contextmanager
def running(chat, command):
    """A long command, during which other things happen. Yields a list that gets what the chat is told after it."""
    use, told = bash(command), []
    assert not chat.hook("PreToolUse", **use).refused
    yield told
    told += filter(None, [chat.hook("PostToolUse", **use)])


def edit(chat, path):
    """A whole edit with the client's own tool. Returns what the chat is told around it."""
    use = {**chat.editing(path), "tool_use_id": f"call_{uuid.uuid4().hex}"}
    before = chat.hook("PreToolUse", **use)
    assert not before.refused
    with open(f"{chat.cwd}/{path}", "a") as file:  # noqa: PTH123
        file.write(f"by {chat.name}\n")
    return before + chat.hook("PostToolUse", **use)


def news(chat):
    """What the chat is told at its next tool call."""
    return chat.hook("PreToolUse", tool_name="Read", tool_input={})
