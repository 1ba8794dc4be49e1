"""A day on Windows, as far as Wine can play it. The tests share one installed server, and run in this order."""

import json
import subprocess
import time
from contextlib import contextmanager

import httpx
import psutil
import pytest

from tests.support.cast import Chat
from tests.support.secrets_gate.calls import with_secret
from tests.support.servers import Doors
from tests.support.waiting import wait_until
from tests.wine import machine
from tests.wine.machine import on_c, on_z

# No code page holds both, and a shell must cope with the space.
HOME = r"C:\users\sam\Zoë 世界"
EMBER = r"C:\code\ember"
PYTHON = rf"{machine.SCRIPTS}\python.exe"
PORT = 8765
SECRET = "hünter2-sécret-ł"
TIMEOUT_S = 12


class HookedChat(Chat):
    """Neither client runs under Wine. This sends their payloads, through the hook program that was installed."""

    def hook_output(self, event, handler="", **fields):
        payload = json.dumps(self.payload(event, **fields))
        return machine.run(PYTHON, "-I", "-S", rf"{HOME}\hook.py", self.client, input=payload).stdout

    def try_tool(self, tool, **tool_input):
        return self.hook("PreToolUse", tool_name=tool, tool_input=tool_input, tool_use_id="call")


def cli(*arguments, code=0, **options):
    done = machine.run("meat-proxy", *arguments, cwd=EMBER, MEATPROXY_HOME=HOME, **options)
    assert code in (done.returncode, None), done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def python(source, *arguments):
    done = machine.run(PYTHON, "-X", "utf8", "-c", source, *arguments, MEATPROXY_HOME=HOME)
    assert done.returncode == 0, done.stderr
    return done.stdout


def running(word):
    """Each of Wine's processes is also one of Linux's, and the sandbox shows no others."""
    return [each for each in psutil.process_iter(["cmdline"]) if word in " ".join(each.info["cmdline"] or ())]


def windows(title="."):
    found = subprocess.run(["xdotool", "search", "--onlyvisible", "--name", title], **ON_SCREEN)
    return found.stdout.split()


ON_SCREEN = {"env": machine.environment(), "capture_output": True, "text": True}


@contextmanager
def put_away(path):
    away = on_c(path).rename(on_c(r"C:\away"))
    try:
        yield
    finally:
        away.rename(on_c(path))


def asleep(mark):
    """A command whose grandchild is an orphan from the start."""
    on_c(rf"C:\{mark}.bat").write_text(f'start /b python -c "import time; time.sleep(500)" {mark}-orphan\n')
    return ["cmd", "/c", rf"cmd /c C:\{mark}.bat & python C:\sleep.py {mark}-child"]


@pytest.fixture(scope="module")
def server():
    for folder in (HOME, rf"{EMBER}\src", rf"{EMBER}\.git", r"C:\users\sam\.claude"):
        on_c(folder).mkdir(parents=True)
    on_c(rf"{EMBER}\.git\HEAD").write_text("ref: refs/heads/main\n")
    on_c(rf"{EMBER}\src\Api.py").write_text("old\n")
    on_c(r"C:\sleep.py").write_text("import time; time.sleep(500)")
    # It answers with the secret while that file is there, and otherwise gives way to Tk.
    on_c(r"C:\window.py").write_text("print(open('C:/answer.json').read())")
    on_c(r"C:\answer.json").write_text(json.dumps({"value": SECRET}))
    settings = f"timeout_s = {TIMEOUT_S}\nexec = {json.dumps([PYTHON, 'C:/window.py'])}\n"
    on_c(rf"{HOME}\config.toml").write_text(settings)
    with machine.booted():
        doors = Doors(on_c(HOME), PORT)
        doors.installing = cli("install", "--client", "claude")
        yield doors


@pytest.fixture(scope="module")
def claude(server):
    chat = HookedChat(server, "claude", "claude", EMBER, EMBER)
    chat.hook("SessionStart", source="startup")
    return chat


@pytest.fixture
def gate(server):
    def run(*argv, **arguments):
        arguments = {"via": "env", "env_name": "Tok", "cwd": EMBER} | arguments
        return with_secret(server.agent("asker", EMBER), list(argv), **arguments)

    return run


def test_install_prints_any_path_in_utf8_and_starts_the_server(server):
    assert "Zoë 世界" in server.installing
    assert "at every login" in server.installing
    assert server.is_up()


def test_every_module_imports(server):
    source = """if 1:
        import importlib, os, pathlib, sys, django
        os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"
        django.setup()
        import meatproxy_site.server.serving
        for file in pathlib.Path(sys.argv[1]).glob("[bcmrs]*/**/*.py"):
            name = ".".join(file.relative_to(sys.argv[1]).with_suffix("").parts).removesuffix(".__init__")
            try:
                name.endswith("__main__") or importlib.import_module(name)
            except ImportError:
                print(name)
    """
    # That program draws inside a Unix terminal.
    assert python(source, on_z(machine.CHECKOUT)).split() == ["secrets_gate.windows.prompt"]


def test_status_runs_the_hook_and_tells_the_truth_about_tk(server):
    said = cli("status", code=None)
    assert "tried as the client runs them" in said, said
    assert "Tk cannot start" not in said
    with put_away(r"C:\Python311\Library\lib\tcl8.6"):
        assert "Tk cannot start" in cli("status", code=None)


def test_the_hook_line_for_cmd_runs_from_a_path_with_a_space(server):
    source = """if 1:
        import os, subprocess, sys, django
        os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"
        django.setup()
        from bridge import hook
        from bridge.hooks import program
        line = program.running("codex")["commandWindows"]
        done = subprocess.run(f'cmd /c "{line}"', input=hook.TRIAL, capture_output=True)
        assert (done.returncode, done.stdout.strip()) == (0, hook.answer_to_trial(hook.TRIAL).strip()), done
    """
    python(source)


def test_the_verbs_talk_and_keep_tasks(server):
    cli("wait", "--me", "bob", "--timeout", "0", code=None)
    cli("send", "--me", "ann", "--to", "bob", "--no-wait", "Grüße, 世界")
    assert "Grüße, 世界" in cli("wait", "--me", "bob", "--timeout", "5")
    cli("say", "Привет")
    assert "Привет" in cli("history")
    cli("task", "add", "--me", "ann", "Write the parser")
    assert "Write the parser" in cli("tasks")
    assert "ann" in cli("who")
    for verb in (["needs"], [], ["sessions"], ["pins"], ["--help"]):
        cli(*verb)


def test_the_board_opens(server):
    with httpx.Client(follow_redirects=True, trust_env=False) as browser:
        page = browser.get(server.sign_in_link())
        assert "ember" in page.text
        assert browser.get(f"{server.url}/static/board/js/compose.js").status_code == 200


def test_a_claim_holds_in_every_spelling_and_shell(server, claude):
    cli("claim", "--me", "ann", r"src\Api.py")
    paths = [rf"{start}\src\Api.py" for start in (EMBER, "c:/CODE/ember", rf"\\?\{EMBER}", rf"\\.\{EMBER}")]
    paths += [rf"{EMBER}\src\Api.py.", rf"{EMBER}\src\Api.py::$DATA"]
    attempts = [("Edit", "file_path", path) for path in paths]
    in_bash = ["sed -i s/a/b/ /c/code/ember/src/Api.py", "cd /c/code/ember && echo x > src/Api.py"]
    attempts += [("Bash", "command", line) for line in (*in_bash, "rm /cygdrive/c/code/ember/src/*.py")]
    assert [text for tool, key, text in attempts if not claude.try_tool(tool, **{key: text}).refused] == []
    assert not claude.try_command("cat /c/code/ember/src/Api.py 2>/dev/null").refused
    assert "ann" in cli("claim", "--me", "bob", "/c/code/ember/src/Api.py", code=None)


def test_the_guard_reads_powershell(claude):
    writes = [r"Set-Content src\Api.py x", r"Remove-Item src\Api.py", r"rm src\Api.py", r"echo x > src\Api.py"]
    assert [line for line in writes if not claude.try_tool("PowerShell", command=line).refused] == []
    assert not claude.try_tool("PowerShell", command=r"Get-Content src\Api.py").refused


def test_what_needs_unix_is_refused_in_a_sentence(server):
    assert "tmux, which Windows does not have" in cli("launch", "tests", "--client", "claude", code=1)
    assert "cannot elevate on Windows" in server.agent("asker").attempt("run_with_sudo", argv=["whoami"])


def test_the_server_can_start_a_client_by_its_cmd_file(server):
    """Waking Codex does, on the event loop that daphne chose. The program here only notes what it is asked."""
    on_c(r"C:\bin").mkdir()
    on_c(r"C:\bin\codex.cmd").write_text("@python C:\\bin\\codex.py %*\n")
    on_c(r"C:\bin\codex.py").write_text(
        "import json, sys\n"
        "for asked in map(json.loads, sys.stdin):\n"
        "    print(asked['method'], file=open('C:/bin/asked', 'a'), flush=True)\n"
        "    'id' in asked and print(json.dumps({'id': asked['id'], 'result': {}}), flush=True)\n"
    )
    source = """if 1:
        import asyncio, os, daphne
        from bridge.clients.codex import app_server
        os.environ["PATH"] += ";C:/bin"
        asyncio.run(app_server.queue_message("thread", "hello"))
    """
    python(source)
    assert "thread/queue/add" in on_c(r"C:\bin\asked").read_text()


@pytest.mark.parametrize("argv", [["cmd", "/c", "echo %TOK%"], ["python", r"C:\print.py"]])
def test_a_secret_is_masked_in_the_code_pages(gate, argv):
    on_c(r"C:\print.py").write_text("import os; os.write(1, os.environ['TOK'].encode('ansi', 'replace'))")
    assert gate(*argv).result()["stdout"].strip() == "[secret]"


def test_what_would_run_something_else_than_the_window_shows_is_refused(gate):
    assert "changes what a program runs" in gate("cmd", env_name="ComSpec").future.result()
    on_c(r"C:\npm.cmd").write_text("@echo %*\n")
    assert "is a batch file" in gate(r"C:\npm.cmd", "publish", "a&echo %TOK%").future.result()
    assert gate(r"C:\npm.cmd", "publish").result()["stdout"].strip() == "publish"


def test_a_command_that_runs_out_of_time_ends_with_all_that_it_started(gate):
    call = gate(*asleep("late"))
    wait_until(lambda: running("late-orphan") and running("late-child"), "the command's children")
    assert call.result()["timed_out"]
    wait_until(lambda: not running("late-"), "its children to end", 10)


def test_a_secret_is_typed_into_tk(gate):
    with put_away(r"C:\answer.json"):
        call = gate("cmd", "/c", "if %TOK%==typed-it-7 echo arrived")
        window = wait_until(lambda: windows("SECRET|Meat Proxy"), "the window")[0]
        time.sleep(1)  # It ignores keys for half a second.
        keys = ["windowfocus", "--sync", window, "sleep", "0.5", "key", "ctrl+y", "sleep", "0.5"]
        for command in ([*keys, "type", "typed-it-7"], ["key", "Return"]):
            subprocess.run(["xdotool", *command], check=True, **ON_SCREEN)
        assert call.result()["stdout"].strip() == "arrived"


def test_a_killed_servers_worker_leaves_and_after_a_login_no_console_opens(server, gate):
    gate("cmd", "/c", "echo").result()
    assert running("runwindows")
    python(f"import psutil; psutil.Process({server.api('server', 'token').json()['pid']}).kill()")
    wait_until(lambda: not running("runwindows"), "the worker to notice", 20)

    key = r"winreg.OpenKey(winreg.HKEY_CURRENT_USER, r'Software\Microsoft\Windows\CurrentVersion\Run')"
    python(f"import subprocess, winreg; subprocess.call(winreg.QueryValueEx({key}, 'Meat Proxy')[0])")
    wait_until(server.is_up, "the server")
    gate(*asleep("login"))
    wait_until(lambda: running("login-orphan") and running("login-child"), "the command")
    assert windows() == []

    # Wine would have shown one.
    source = "import subprocess; subprocess.call('cmd /c pause')"
    with machine.start(rf"{machine.SCRIPTS}\pythonw.exe", "-c", source):
        wait_until(windows, "a console")
        for process in running("/c pause"):
            process.kill()


def test_uninstall_stops_the_server_cleanly_and_leaves_no_process(server, gate):
    gate("cmd", "/c", "echo")
    assert "stopped this machine's server" in cli("uninstall")
    assert "Stopped" in on_c(rf"{HOME}\server.log").read_text().splitlines()[-1]
    wait_until(lambda: not running("python.exe"), "every process to end", 20)


@pytest.mark.timeout(600)  # Each of its hooks is a process, which Wine is slow to start.
def test_the_demo_plays_up_to_the_first_review(server):
    demo = machine.start("meat-proxy", "demo", "--print", "--pace", "0")
    try:
        said = b""
        while b"Waiting for you" not in said:
            line = demo.stdout.readline()
            assert line, said + demo.stderr.read()
            said += line
    finally:
        demo.kill()
