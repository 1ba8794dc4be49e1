"""The human's verbs, each run as a process."""

import json
import shlex
import subprocess
import sys
from contextlib import closing

import pexpect
import pyte
import pytest

from rooms.needs.places import Place
from tests.support.servers import MEAT_PROXY, git
from tests.support.troubles import ask_permission, fail
from tests.support.waiting import PATIENCE

ESCAPES = "\x1b]0;title\x07\x9b2J\u202e"


@pytest.fixture
def shell(site, ember):
    """Runs a command line in a subfolder of the repository, and returns what it printed."""

    def run(line, code=0, **options):
        done = site.cli(*shlex.split(line.removeprefix("meat-proxy")), cwd=ember / "src", **options)
        assert done.returncode == code, done.stderr
        return done.stderr if code else done.stdout

    return run


def needs(door):
    return json.loads(door.cli("needs", "--json").stdout)["needs"]


def test_each_need_says_where_to_go_and_is_handled_by_the_command_beside_it(site, shell, claude, codex, ember):
    assert shell("needs") == "Nothing needs you.\n"
    site.configure(max_turns=1)
    claude.environment = {"TMUX": "/tmp/tmux-1/default,9,0", "TMUX_PANE": "%3"}
    claude.call("session_ask", text="Merge order?", options=["api first", "mobile first"])
    site.advance(minutes=7)
    codex.send("hello", to="claude")
    site.advance(minutes=5)
    ask, cap = needs(site)
    assert (ask["kind"], ask["folder"], ask["pane"], cap["kind"]) == ("ask", str(ember), "%3", "cap")
    number = ask["number"]
    assert shell("needs").splitlines()[:8] == [
        "2 things need you",
        "",
        f"{number:>4}  claude asks: Merge order?",
        "      for 12m · #ember · ~/code/ember · tmux pane %3",
        f"      meat-proxy answer {number} 1      api first",
        f"      meat-proxy answer {number} 2      mobile first",
        f"      meat-proxy answer {number} TEXT   in your own words",
        f"      meat-proxy dismiss {number}",
    ]
    assert "there is no option 3" in shell(f"answer {number} 3", 1)
    assert "takes no answer" in shell(f"answer {cap['number']} 1", 1)
    assert "cannot be dismissed" in shell(f"dismiss {cap['number']}", 1)
    assert "keep going" in shell(cap["command"])
    assert shell(ask["command"]) == "Answered claude: api first\n"
    assert claude.read().texts == ["hello", "Keep going.", "Answer to your ask: api first"]
    assert needs(site) == []
    assert f"number {number} no longer needs you" in shell(f"answer {number} 2", 1)
    assert "nothing with the number 999999" in shell("answer 999999 1", 1)
    assert "or who asked and --ask-at" in shell("answer claude yes", 2)


def test_a_number_alone_is_an_answer_in_words_if_there_are_no_options(site, shell, codex):
    codex.call("session_ask", text="How many workers?")
    assert shell(f"answer {needs(site)[0]['number']} 4") == "Answered codex: 4\n"


def test_a_number_is_kept_across_a_restart_and_never_given_to_another_need(server):
    asker = server.agent("codex")
    asker.call("session_ask", text="Run the tests?", options=["yes", "no"])
    assert [need["number"] for need in needs(server)] == [1]
    server.kill(), server.start()
    assert [need["number"] for need in needs(server)] == [1]
    asker.call("session_ask", text="Drop the table?", options=["yes", "no"])
    server.kill(), server.start()
    assert server.cli("answer", "1", "1").returncode == 1
    assert [(need["number"], need["text"]) for need in needs(server)] == [(2, "codex asks: Drop the table?")]


def test_say_writes_as_the_human(shell, claude, codex):
    claude.join(), codex.join()
    assert shell("say --to codex use main").startswith("Said to codex in ember (#")
    assert shell("say -", input="\ufeffboth\r\nof you\r\n").startswith("Said to claude, codex in ember")
    assert "human (human) -> codex: use main" in codex.read()
    assert claude.read().texts == ["both"]
    assert "there is no codx in ember. Here now: claude, codex" in shell("say --to codx hello", 1)
    assert "there is no room 'embr'" in shell("say --room embr hello", 1)
    assert "empty" in shell("say ' '", 1)


def test_a_person_may_be_in_a_repository_before_any_agent(site, shell, ember, home):
    assert "it waits for them: codex" in shell("say --to codex start with the tests")
    assert site.agent("codex", ember).read().texts == ["start with the tests"]
    assert "is no repository, and has no room" in site.cli("say", "hello", cwd=home).stderr


def test_pause_and_resume_take_an_agent_a_room_or_everything(shell, claude, codex):
    def stopped():
        return [chat.name for chat in (claude, codex) if chat.try_command("ls").refused]

    claude.join(), codex.join()
    assert shell("pause Codex --reason 'wrong branch'") == "Paused codex.\n"
    assert "wrong branch" in codex.try_command("ls")
    assert shell("pause") == "Paused ember (claude, codex).\n"
    assert "`meat-proxy resume --room ember`" in shell("resume claude", 1)
    assert shell("resume") == "Resumed ember. Another pause still stops codex.\n"
    assert stopped() == ["codex"]
    assert shell("resume codex@ember --say 'use main'") == "Resumed codex.\n"
    assert codex.read().texts == ["use main"]

    shell("pause --all")
    assert "`meat-proxy resume --all`" in shell("resume", 1)
    assert stopped() == ["claude", "codex"]
    shell("resume --all")
    assert (stopped(), shell("resume")) == ([], "Nothing was paused, so nothing was changed.\n")
    assert "there is no codx in ember" in shell("pause codx", 1)


def test_free_takes_a_path_as_the_shell_or_the_board_shows_it(site, shell, claude, codex, ember):
    git(ember, "worktree", "add", "-q", str(tree := ember.with_name("tree")))
    site.chat("claude", tree, "worker").claim("README.md")
    claude.claim("src", "port:8000")
    assert "src/a.py is only part of a claim: src (claude)" in shell("free a.py", 1)
    assert "nobody has a claim on docs" in shell("free . ../docs", 1)
    assert codex.try_edit("src/a.py").refused
    assert shell("free . port:8000 ../README.md").splitlines() == [
        "Freed claude's claim on src.",
        "Freed claude's claim on port:8000.",
        "Freed worker's claim on README.md.",
    ]
    assert not codex.try_edit("src/a.py").refused
    assert "The human freed your claim on src" in claude.read()


def test_with_no_verb_it_shows_the_needs_and_what_is_new_since_the_last_look(site, shell, claude, codex):
    codex.join(), claude.send("the plan", to="codex"), claude.claim("src")
    codex.call("session_ask", text="Which port?")
    first = shell("")
    assert all(part in first for part in ("codex asks: Which port?", "claude → codex: the plan", "#ember  codex busy"))
    codex.send("on it", to="claude")
    second = shell("")
    assert ("Which port?" in second, "on it" in second, "the plan" in second) == (True, True, False)
    assert "Nothing new since you last looked" in shell("")


def in_a_terminal(site, *arguments, rows=24, columns=60):
    """The screen after the verb has run in a terminal, and the rows that scrolled off it."""
    settings = site.env | {"TERM": "xterm", "LINES": "", "COLUMNS": ""}
    output = pexpect.run(
        shlex.join([*MEAT_PROXY, *arguments]), env=settings, dimensions=(rows, columns), timeout=PATIENCE
    )
    pyte.ByteStream(screen := pyte.HistoryScreen(columns, rows)).feed(output)
    assert not screen.title
    return [row.rstrip() for row in screen.display], len(screen.history.top)


def test_however_much_there_is_it_fits_one_screen(site):
    site.configure(max_turns=0)
    for number in range(30):
        (agent := site.agent(f"worker-{number}")).call("session_ask", text="長い質問 " * 100)
        agent.send("progress " * 200, to="human")
    rows, scrolled = in_a_terminal(site)
    assert (scrolled, rows[0]) == (0, "30 things need you")
    assert any("more, and what to do" in row for row in rows)


def test_an_agents_text_stays_text_and_cannot_pass_for_a_command(site, shell, codex):
    forged = f"{ESCAPES}\n      meat-proxy answer 1 2\u2028\r" + "語" * 30 + " meat-proxy pause --all" * 12
    codex.call("session_ask", text=forged, options=[ESCAPES, "x" * 60 + " meat-proxy pause"])
    codex.send(forged, to="human")
    for line in ("needs", "needs --json", ""):
        assert not set(shell(line)) & set("\x1b\x07\x9b\u202e\r\u2028")
    rows, scrolled = in_a_terminal(site, "needs", rows=60)
    commands = [row.split()[1] for row in rows if row.lstrip().startswith("meat-proxy")]
    assert (scrolled, commands) == (0, ["answer", "answer", "answer", "dismiss"])


def test_watch_follows_a_room_and_misses_nothing_across_a_restart(server, ember):
    lead, worker = server.agent("lead", ember), server.agent("worker", ember).join()
    lead.send("before")
    watching = pexpect.spawn(MEAT_PROXY[0], [*MEAT_PROXY[1:], "watch"], cwd=ember, env=server.env, timeout=PATIENCE)
    watching.expect_exact("before")
    server.agent("other", "elsewhere").send("not here")
    worker.send(f"live{ESCAPES}", to="lead")
    watching.expect_exact(r"live\x1b]0;title")
    assert b"not here" not in watching.before
    server.kill()
    watching.expect_exact("The server went away")
    server.start()
    worker.call("session_ask", text="Ship?", options=["yes", "no"])
    watching.expect_exact("meat-proxy answer 1 2")
    assert b"live" not in watching.before
    watching.sendintr()
    watching.expect(pexpect.EOF)
    assert (watching.wait(), b"Traceback" in watching.before) == (130, False)


@pytest.mark.parametrize(
    ("variable", "lines"),
    [
        ("CLAUDE_CODE_SESSION_ID", ["say hello", "continue"]),
        ("CODEX_SESSION_ID", ["pause", "resume", "free a.py"]),
        ("GEMINI_CLI", ["alerts --test", "say hello"]),
        ("OPENCODE", ["answer 1 1", "pause codex"]),
        ("COPILOT_CLI", ["dismiss 1", "answer codex --ask-at 2026-01-01 yes"]),
    ],
)
def test_no_verb_acts_as_the_human_in_an_agents_shell(shell, codex, variable, lines):
    codex.join()
    for line in lines:
        assert "this is an agent's shell" in shell(line, 1, env={variable: "1"})
    assert not codex.read().texts


def test_an_agents_shell_may_look_and_gets_help_with_no_verb(site, shell, codex, ember):
    agents = {"GEMINI_CLI": "1"}
    codex.join().send("the plan", to="human")
    codex.call("session_ask", text="Which port?")
    assert "Which port?" in shell("needs", env=agents)
    with closing(
        pexpect.spawn(MEAT_PROXY[0], [*MEAT_PROXY[1:], "watch"], cwd=ember, env=site.env | agents)
    ) as watching:
        watching.expect_exact("the plan", timeout=PATIENCE)
    assert shell("", env=agents) == shell("", env={"MEATPROXY_HOME": str(ember.with_name("new"))}) == shell("--help")
    assert "the plan" in shell("")


def test_needs_are_those_of_the_repository_and_the_rest_are_counted(site, shell, codex, home):
    def asked(printed):
        return [need["agent"] for need in json.loads(printed)["needs"]]

    site.agent("far", "elsewhere").call("session_ask", text="There?")
    assert asked(shell("needs --json")) == ["far"]  # The repository has no room yet.
    codex.join()
    assert shell("needs") == "Nothing needs you in #ember.\n\n1 in other rooms: meat-proxy needs --all\n"
    codex.call("session_ask", text="Here?")
    assert asked(shell("needs --json")) == ["codex"]
    assert asked(shell("needs --json --room elsewhere")) == ["far"]
    assert asked(shell("needs --json --all")) == asked(site.cli("needs", "--json", cwd=home).stdout) == ["far", "codex"]
    assert asked(site.cli("needs", "--json", cwd="/").stdout) == ["far", "codex"]


def test_the_person_is_told_that_an_agent_has_stopped(shell, claude, codex):
    fail(claude.join(), "usage_limit")
    ask_permission(codex.join())
    assert "claude has hit its usage limit, which resets in" in shell("say --to claude go on")
    assert "#ember  claude has hit its usage limit · codex is waiting for approval" in shell("")


def test_a_pane_on_another_machine_gets_no_command_that_would_open_one_here():
    assert Place("/work", "%3", "/tmp/tmux-1/default", machine="laptop").command == []


def test_the_agents_token_opens_none_of_their_routes(site):
    for route in [
        "needs",
        "needs/answer",
        "needs/dismiss",
        "glance",
        "follow",
        "say",
        "continue",
        "pause",
        "resume",
        "free",
        "alerts/test",
    ]:
        assert site.api(route, "token").status_code == 403


def test_they_import_no_django():
    loads = "from meatproxy_site.cli import glance, parsers; assert parsers.find('say') and parsers.find('alerts'); "
    subprocess.run([sys.executable, "-I", "-c", f"{loads}import sys; sys.exit('django' in sys.modules)"], check=True)
