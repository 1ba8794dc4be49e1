"""The work list from a shell."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.entries import asks_of, entries
from tests.support.servers import MEAT_PROXY


@pytest.fixture
def shell(site, ember):
    """Runs a command line in a subfolder of the repository, and returns what it printed."""

    def run(line, code=0, **options):
        done = site.cli(*shlex.split(line), cwd=ember / "src", **options)
        assert done.returncode == code, done.stderr
        return done.stderr if code else done.stdout

    return run


def test_an_agent_reports_and_asks_from_its_shell_and_a_person_answers_with_the_printed_command(site, shell, codex):
    its_shell = {"env": {"CODEX_SESSION_ID": codex.session_id}}
    shell("report --me codex --task Ship --status waiting --ask-to sam --ask-kind approve --ask-text Go?", **its_shell)
    assert (entries(site)["codex"]["session_id"], asks_of(site, "codex")[0]["to"]) == (codex.session_id, "sam")
    shell("ask --me codex --clear", **its_shell)
    site.agent("日本", "launch").join()
    assert " ASK" not in shell("sessions --table")
    assert "日本" not in shell("who")

    shell("report --me codex --task 'Ship the API' --status waiting --lane api", **its_shell)
    shell("ask --me codex --text - --option 'api first' --option mobile", input="Merge `$(a)`?\n", **its_shell)
    codex.hook("UserPromptSubmit", prompt="And?")
    [raised] = json.loads(shell("sessions --runtime codex"))["sessions"][0]["asks"]
    table = re.sub(r"\d+s ago *", "0s ago   ", shell("sessions --table"))
    assert table.splitlines() == [
        "SESSION      RUNTIME  OBSERVED  STATUS      CONTACT  FRESHNESS  LANE  ASK            TASK",
        "codex@ember  codex    busy      waiting*    0s ago   fresh      api   Merge `$(a)`?  Ship the API",
        "日本@launch  other    away      unreported  0s ago   fresh      -     -              -",
        "",
        "codex@ember asks human to decide:",
        "  | Merge `$(a)`?",
        "  1. api first",
        "  2. mobile",
        f"  meat-proxy answer codex@ember --ask-at {raised['raised_at']} --option N",
        "",
        "* has had a prompt since its report",
    ]
    assert shell(f"answer codex@ember --ask-at {raised['raised_at']} --option 2") == "Answered codex: mobile\n"
    mail = codex.read()
    assert mail.texts == ["Answer to your ask: mobile"]
    acknowledged = shell(f"ack --me codex '#{mail.id}' --json", **its_shell)
    assert json.loads(acknowledged) == {"id": mail.id, "state": "acknowledged"}


def test_a_person_answers_in_words_or_dismisses(site, shell, codex):
    def ask_at(text):
        codex.call("session_ask", text=text)
        return f"codex --ask-at {asks_of(site, 'codex')[0]['raised_at']}"

    shell(f"answer {ask_at('Which flag?')} -- --force is fine")
    shell(f"answer {ask_at('And then?')} -", input="\ufeffone\r\ntwo\r\n")
    assert shell(f"dismiss {ask_at('Anything else?')}") == "Dismissed codex's ask.\n"
    mail = codex.read()
    assert mail.texts == ["Answer to your ask: --force is fine", "Answer to your ask: one"]
    assert mail.endswith("one\n  two")


def test_an_agents_text_cannot_drive_the_terminal(shell, codex):
    escapes = "\x1b]0;title\x07\x9b2J\u202e"
    codex.call("session_update", task=escapes, status="working", ask={"text": escapes})
    for line in ("who", "sessions --table", "sessions"):
        assert not set(shell(line)) & set("\x1b\x07\x9b\u202e")
    assert r"\x1b]0;title\x07\x9b2J\u202e" in shell("who")
    assert json.loads(shell("who --json"))["sessions"][0]["report"]["task"] == escapes


def test_bad_input_exits_1_with_the_reason_and_changes_nothing(site, shell):
    assert "there is no status 'busy'" in shell("report --me a --task T --status busy", 1)
    assert "the ask has no text" in shell("report --me a --task T --status idle --ask-kind act", 1)
    assert "only one of" in shell("report --me a --task - --detail - --status idle", 1)
    assert "use --clear" in shell("ask --me a --text -", 1)
    command = [*MEAT_PROXY, "ask", "--me", "a", "--text", "-"]
    utf16 = subprocess.run(command, env=site.env, input="Which?".encode("utf-16"), capture_output=True)
    assert b"stdin is not UTF-8" in utf16.stderr
    assert entries(site) == {}


def test_the_verbs_import_no_django():
    verbs = ("who", "sessions", "report", "ask", "ack", "answer", "dismiss")
    imports = f"from meatproxy_site.cli.parsers import find; assert all(map(find, {verbs})); "
    subprocess.run([sys.executable, "-I", "-c", f"{imports}import sys; sys.exit('django' in sys.modules)"], check=True)
