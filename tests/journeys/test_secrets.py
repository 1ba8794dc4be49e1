"""What the real clients' models are shown when a secret is used."""

import json
from contextlib import closing

from tests.support.clients import product
from tests.support.clients.product import SERVER
from tests.support.secrets_gate.calls import ECHO
from tests.support.secrets_gate.canary import Canary
from tests.support.secrets_gate.screens import Desk, Tmux

LOG_IN = {"purpose": "log in to the registry", "argv": ECHO, "via": "stdin"}


def everything_shown(client):
    return json.dumps([shown.body for shown in client.history])


def test_a_popup_opens_over_claude_and_its_model_sees_only_the_mask(rig):
    server, canary = product.start(rig), Canary()
    rig.claude.allow(SERVER)
    terminal = rig.claude.tui("log in")
    rig.claude.shown()
    tmux = Tmux(rig.home, running=terminal.socket)
    with tmux.client:
        rig.claude.mcp(SERVER, "run_with_secret", **LOG_IN)
        assert str(rig.project) in tmux.unlock("Secret (hidden):")
        tmux.paste(canary)
        tmux.type("\r")
        assert '"stdout": "got [secret]' in rig.claude.shown().text
        canary.assert_not_kept_by(server, everything_shown(rig.claude), terminal.screen())

        rig.claude.mcp(SERVER, "run_with_secret", **LOG_IN)
        tmux.unlock("Secret (hidden):")
        terminal.press("Escape")  # To Claude, under the popup.
        tmux.wait_until_closed()


def test_codex_runs_a_command_in_its_own_folder_and_its_model_sees_only_the_mask(rig):
    with closing(Desk(rig.home)) as desk:
        server, canary = product.start(rig, backends="exec", exec=desk.env["MEATPROXY_EXEC"]), Canary()
        rig.codex.allow(SERVER)
        rig.codex.headless("log in")
        rig.codex.shown()
        rig.codex.mcp(SERVER, "run_with_secret", **LOG_IN)
        window = desk.window()
        assert (window.request["cwd"], window.request["caller"].split()[0]) == (str(rig.project), "codex")
        window.answer(canary)
        assert "got [secret]" in rig.codex.shown().text
        canary.assert_not_kept_by(server, everything_shown(rig.codex))
