"""send, wait, history, claim and release, each run as a process."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from claims import leases
from meatproxy_site.cli import overview
from meatproxy_site.mcp import registry
from rooms.core.packages import modules_in
from tests.support.cast import in_background
from tests.support.isolation import free_port
from tests.support.servers import MEAT_PROXY
from tests.support.waiting import wait_until

TALK = ("send", "wait", "history", "claim", "release")
AWKWARD = 'run `ls` and $(date), it\'s "ok" \\n é\t\r\n\n'


class Shell:
    """The shell of a chat, or with no chat, a person's."""

    def __init__(self, site, cwd, chat=None):
        variable = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_SESSION_ID"}
        self.site, self.cwd = site, cwd
        self.env = {variable[chat.client]: chat.session_id} if chat else {}

    def attempt(self, line, **options):
        return self.site.cli(*shlex.split(line), env=self.env, cwd=self.cwd, **options)

    def run(self, line, **options):
        done = self.attempt(line, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if "--json" in line else done.stdout

    def refused(self, line):
        done = self.attempt(line)
        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr.startswith("Refused: ")
        return done.stderr


def test_two_shells_in_one_repository_complete_an_exchange(site, ember):
    lead, worker = Shell(site, ember), Shell(site, ember / "src")
    listening = in_background(worker.run, "wait --me worker")
    wait_until(site.agent("worker", ember).is_listening, "the worker to listen")
    asking = in_background(lead.run, "send --me lead --to worker --kind question 'Is it ready?'")
    assert "lead -> worker [question]: Is it ready?" in listening.result()

    [question] = worker.run("history --limit 1 --json")["messages"]
    worker.run(f"send --me worker --no-wait --reply-to '#{question['id']}' Yes")
    assert f"worker -> lead [re #{question['id']}]: Yes" in asking.result()
    assert "The exchange is closed." in lead.run("send --me lead 'DONE: it is ready'")
    assert [each["text"] for each in lead.run("history --query done --json")["messages"]] == ["DONE: it is ready"]


def test_text_on_stdin_arrives_byte_for_byte(site, ember):
    reader = site.agent("reader", ember).join()
    script = f"{shlex.join(MEAT_PROXY)} send --me writer --no-wait - <<'END_OF_MESSAGE'\n{AWKWARD}END_OF_MESSAGE\n"
    subprocess.run(["bash", "-c", script], env=site.env, cwd=ember, check=True)
    [message] = Shell(site, ember).run(f"wait --me {reader.name} --json")["messages"]
    assert message["text"] == AWKWARD


def test_keys_expiry_and_filters_reach_the_tools(site, ember):
    shell, other = Shell(site, ember), site.agent("other", ember).join()
    site.agent("reader", ember).join()
    first, again = (shell.run("send --me a --no-wait --key k --json once") for _ in range(2))
    assert (again["id"], again["repeated"]) == (first["id"], True)
    shell.run("send --me a --timeout 0 --expires-s 5 fleeting")
    other.send("yours", kind="handoff")
    other.send("chatter")
    site.advance(seconds=6)

    def read(flags):
        return [each["text"] for each in shell.run(f"wait --me reader --timeout 0 --json {flags}")["messages"]]

    assert read("--kind handoff") == ["yours"]
    assert read("--sender a") == ["once"]
    assert read(f"--after {first['id']}") == ["yours", "chatter"]


@pytest.mark.parametrize(("holder", "other"), [("claude", "codex"), ("codex", "claude")])
def test_a_claim_from_a_shell_belongs_to_its_chat_and_starts_at_its_folder(site, ember, holder, other):
    holder, other = site.chat(holder, ember), site.chat(other, ember)
    shell = Shell(site, ember / "src", holder)
    claimed = shell.run("claim --me mine a.py ../README.md --minutes 5")
    assert claimed == "Claimed for 5 minutes: src/a.py, README.md.\n"
    assert not holder.try_edit("src/a.py").refused
    assert other.try_edit("src/a.py").refused
    assert "is the name of another chat" in Shell(site, ember, other).refused("release --me mine")

    assert shell.run("release --me mine a.py") == "Released: src/a.py.\n"
    assert not other.try_edit("src/a.py").refused
    assert shell.run("release --me mine") == "Released: README.md.\n"


def test_a_claim_with_a_timeout_waits_in_line(site, ember, codex):
    codex.claim("src")
    shell = Shell(site, ember)
    assert "codex" in shell.refused("claim --me next src/a.py")
    waiting = in_background(shell.run, "claim --me next src/a.py --timeout 60 --json")
    wait_until(leases.in_line, "the claim to queue")
    codex.call("release")
    assert waiting.result()["paths"] == [str(ember / "src/a.py")]


def test_bad_input_and_a_missing_server_are_refused_with_the_reason(site, ember):
    shell = Shell(site, ember)
    assert "a path is empty" in shell.refused("claim --me a ''")
    assert "600" in shell.refused("wait --me a --timeout 601")
    assert "not finite" in shell.refused("wait --me a --timeout nan")
    assert "the message is empty" in shell.refused("send --me a -")
    assert "me is missing" in shell.refused("send hello")
    assert shell.attempt("send --me a").returncode == 2
    shell.env = {"MEATPROXY_PORT": str(free_port())}
    assert "Start it with `meat-proxy serve`" in shell.refused("history")


def test_a_killed_wait_takes_no_mail(site, ember, codex):
    watcher = site.agent("reader", ember)
    with subprocess.Popen([*MEAT_PROXY, "wait", "--me", "reader"], env=site.env, cwd=ember) as waiting:
        wait_until(watcher.is_listening, "the wait to park")
        waiting.kill()
    wait_until(lambda: not watcher.is_listening(), "the wait to end")
    codex.send("Still yours")
    assert "Still yours" in Shell(site, ember).run("wait --me reader")


def test_a_send_that_the_server_dies_under_says_that_it_may_have_been_posted(server, ember):
    sending = in_background(Shell(server, ember).refused, "send --me lead Anyone?")
    wait_until(server.agent("lead", ember).is_listening, "the send to park")
    server.kill()
    assert "may have been carried out" in sending.result()


def test_the_nearer_of_two_nested_clients_owns_the_shell(site, ember, home, claude, codex):
    named_codex = shutil.copy("/bin/bash", home / "codex")
    env = site.env | {"CLAUDE_CODE_SESSION_ID": claude.session_id, "CODEX_SESSION_ID": codex.session_id}
    claim = f"{shlex.join(MEAT_PROXY)} claim --me"
    in_codex = shlex.join([str(named_codex), "-c", f"{claim} inner-codex src/a.py; true"])
    in_claude = shlex.join(["bash", "-c", f"CLAUDE_PID=$$ {claim} inner-claude src/b.py; true"])
    for command in (["bash", "-c", f"CLAUDE_PID=$$ {in_codex}; true"], [named_codex, "-c", f"{in_claude}; true"]):
        subprocess.run(command, env=env, cwd=ember, check=True)
    assert "inner-codex" in claude.try_edit("src/a.py")
    assert not codex.try_edit("src/a.py").refused
    assert "Here: inner-codex (busy, main)." in site.agent("", ember).call("history", me=None)


@pytest.mark.parametrize("verb", TALK)
def test_a_verb_takes_every_argument_of_its_tool(verb):
    registry.load()
    flags = {action.dest for action in overview.parsers()[verb]._actions}
    assert flags - {"help", "json"} == set(registry.TOOLS[verb].parameters["properties"])


def test_the_help_of_every_verb_has_an_example_that_parses():
    parsers = overview.parsers()
    assert {*TALK, "mcp", "config", "demo", "serve", "install"} <= parsers.keys()
    for verb, parser in parsers.items():
        example = parser.format_help().partition("\nexample:\n")[2].splitlines()[0]
        words = shlex.split(example.partition(f"meat-proxy {verb}")[2].partition(" <")[0])
        assert f"meat-proxy {verb}" in example
        (parser.parse_intermixed_args if verb == "answer" else parser.parse_args)(words)


def imported_by(site, folder, *arguments, **variables):
    command = [sys.executable, "-I", "-X", "importtime", *arguments]
    done = subprocess.run(command, env=site.env | variables, cwd=folder, capture_output=True, text=True, check=True)
    assert "meatproxy_site.cli.shell" in done.stderr
    return set(done.stderr.split())


def test_no_quick_verb_imports_django(site, ember):
    verbs = [f"meatproxy_site.cli.verbs.{verb}" for verb in modules_in("meatproxy_site.cli.verbs")]
    modules = [*verbs, "meatproxy_site.mcp.shim.relay", "meatproxy_site.demo.playing"]
    assert "django" not in imported_by(site, ember, "-c", f"import {', '.join(modules)}")


@pytest.mark.parametrize("words", ["send --me a --no-wait hello", "claim --me a src", "who", "tasks"])
def test_an_agents_verb_imports_nothing_that_is_slow_to_load(site, ember, words):
    """One verb from each module that agents use all day."""
    site.agent("b", ember).join()
    loaded = imported_by(site, ember, "-m", "meatproxy_site", *words.split(), CODEX_SESSION_ID="chat")
    slow = {"asyncio", "dataclasses", "datetime", "hashlib", "http.client", "inspect", "logging", "shutil", "ssl"}
    slow |= {"subprocess", "tempfile", "django", "psutil", "bridge.clients.contract"}
    assert not slow & loaded, "an agent's verb must start quickly"
