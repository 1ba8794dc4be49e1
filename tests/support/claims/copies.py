"""What the tests of the kept copies do again and again."""

import json
import os
import re
import shlex
from pathlib import Path

from bridge.clients.registry import CLIENTS
from claims.copies import watch
from tests.support.claims.shell import run
from tests.support.waiting import wait_until


def script(chat, text):
    """Run commands where the guard cannot see them. Returns what the chat is told afterwards."""
    file = Path(chat.cwd).parent / "script.sh"
    file.write_bytes(os.fsencode(text))
    return run(chat, f"sh {file}")


def restore(server, folder, *arguments, chat=None):
    """The verb, in the person's shell or in a chat's."""
    variables = {CLIENTS[chat.client].shell.session_variable: chat.session_id} if chat else {}
    return server.cli("restore", *arguments, cwd=folder, env=server.env | variables)


def follow(notice, chat):
    """Run the command that a notice gives, from anywhere."""
    program, verb, *arguments = shlex.split(re.search(r"run `(.*)`", notice)[1])
    assert (program, verb) == ("meat-proxy", "restore")
    done = restore(chat.server, "/", *arguments, chat=chat if hasattr(chat, "client") else None)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def listed(server):
    return json.loads(restore(server, "/", "--list", "--json").stdout)["copies"]


def stored(server):
    """The contents in the home."""
    wait_until(lambda: not watch._tasks, "the copying")
    return sorted(file.read_bytes() for file in (server.home / "copies").glob("*"))
