"""The check in `make lint` that no code names a client outside its folder."""

import subprocess
import sys

import pytest

from tests.support import client_names

NAMING = [
    "from bridge.clients.codex import folders",
    "from bridge.clients import codex",
    "import bridge.clients.codex.folders as folders",
    "def to_codex(): ...",
    "class CodexChat: ...",
    "def wake(*, is_codex): ...",
    "wake(is_codex=True)",
    "catalog.CODEX",
    "if chat.client == 'codex': ...",
    "folder = f'{home}/.codex'",
    "names = b'PATH CODEX_HOME'",
    "pattern = 'hook.py (other|codex) dialog'",
    "programs = 'gh, codex'",
    "import_module('bridge.clients.codex')",
]
PROSE = [
    "# As Codex does.",
    "def wake():\n    'Codex'",
    "help = 'only this client, such as codex'",
    "register('bridge.clients.codex')",
]


def test_code_that_names_a_client_is_told_from_prose():
    assert [source for source in NAMING + PROSE if list(client_names.offences(source, "codex"))] == NAMING


@pytest.mark.parametrize(
    ("folder", "passes"), [("rooms", False), ("bridge/clients/claude", False), ("bridge/clients/codex", True)]
)
def test_the_check_fails_unless_the_name_is_in_its_own_folder(tmp_path, folder, passes):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "rule.py").write_text("\nNAME = 'codex'\n")
    command = [sys.executable, "-m", client_names.__name__, tmp_path]
    done = subprocess.run(command, cwd=client_names.ROOT, capture_output=True, text=True)
    assert (done.returncode == 0, f"{folder}/rule.py:2" in done.stderr) == (passes, not passes)
