"""A server behind real nginx and TLS, and a second machine that uses it."""

import json
import os
import re
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from rooms.repositories import checkouts
from tests.support import troubles
from tests.support.board.browser import browser, live, say  # noqa: F401
from tests.support.cast import in_background
from tests.support.isolation import free_port
from tests.support.machines.proxy import Proxy
from tests.support.machines.remote import CHECKOUT, Remote, RemoteChat
from tests.support.servers import Server, git, new_repository
from tests.support.waiting import PATIENCE, wait_until


@pytest.fixture
def team(home, ember):
    git(ember, "remote", "add", "origin", "git@forge.example:Acme/ember.git")
    server = Server(home / "site")
    with ExitStack() as running:
        proxy = running.enter_context(Proxy(home / "proxy", server.port))
        server.settings["MEATPROXY_PUBLIC_URL"] = proxy.url
        running.enter_context(server)
        remote = Remote(home / "devbox", ember, "https://sam:canary@forge.example/acme/ember")
        token = server.cli("machines", "--issue", " DevBox ").stdout

        def chat(client, name=None):
            made = RemoteChat(remote, client, name or client)
            running.enter_context(made.shim)
            return made

        yield SimpleNamespace(server=server, proxy=proxy, remote=remote, token=token, chat=chat)


@pytest.fixture
def wired(team):
    done = team.remote.install(team.proxy, f"\ufeff{team.token.strip()} \r\n")
    assert "knows this machine as devbox" in done.stdout, done.stderr
    return team


def test_clones_meet_and_a_claim_blocks_on_its_own_machine_and_warns_on_others(wired, ember):
    assert not os.path.exists(CHECKOUT)  # noqa: PTH110
    (wired.remote.clone / "link").symlink_to("src")
    here, holder, other = wired.server.chat("claude", ember), wired.chat("codex"), wired.chat("claude", "neighbour")
    holder.join()  # The room is made from the other machine, and learns its folder here later.
    here.send("Take the limiter")
    assert "README.md" in wired.server.agent("plain", "checkout").claim("README.md")
    assert holder.read().texts == ["Take the limiter"]
    assert "Claimed for 20 minutes: src/a.py" in holder.claim("link/a.py")
    assert "codex (busy, main, on devbox)" in here.call("history")

    assert "src/a.py is claimed by codex" in other.try_edit("link/a.py")
    assert other.try_command("cd src && sed -i s/old/new/ *.py").refused
    assert other.hook("PreToolUse", tool_name="PowerShell", tool_input={"command": r"ri src\a.py"}).refused
    assert not other.try_command("cat src/a.py && rm src/b.py")
    (wired.remote.clone / "src/a.py").write_text("new\n")
    assert "uncommitted work in src/a.py" in other.try_command("git reset --hard")
    assert not holder.try_edit("src/a.py")
    assert "copies are kept only on the server's own machine" in wired.remote.cli("restore", "src/a.py").stderr
    assert not (wired.server.home / "copies").exists()

    warned = here.try_edit("src/a.py")
    assert (warned.refused, "codex has claimed src/a.py in the clone on devbox" in warned) == (False, True)
    assert "Warning: codex has claimed src/a.py in the clone on devbox" in here.claim("src")
    assert "claude has claimed src in the clone on the machine of the server" in other.try_edit("src/b.py")

    holder.call("release", paths=["link/a.py"])
    assert "Free now: src/a.py" in wait_until(lambda: other.hook("UserPromptSubmit"), "the news")
    assert "Take the limiter" in wired.remote.cli("history").stdout
    assert not any(b"canary" in file.read_bytes() for file in wired.server.home.glob("*.db*"))


def test_the_same_path_pid_and_socket_on_another_machine_are_not_the_servers(team, ember, home):
    """The other machine's agent names what really exists here."""
    here = team.server.chat("claude", ember)
    here.claim("src")
    with httpx.Client(base_url=team.proxy.url, verify=team.proxy.tls) as web, socket.socket(socket.AF_UNIX) as inbox:
        web.headers["authorization"] = f"Bearer {team.token.strip()}"
        inbox.bind(str(home / "inbox"))
        inbox.listen()

        def tool(name, **arguments):
            caller = {"runtime": "claude", "session_id": here.session_id, "pid": os.getpid(), "cwd": str(ember)}
            return web.post("/api/tool", json={"name": name, "arguments": arguments, "caller": caller}).text

        def hook(event, **fields):
            variables = f"CLAUDE_CODE_MESSAGING_SOCKET={home}/inbox\0CLAUDE_CODE_SESSION_ATTENDED=1\0CLAUDE_PID=1\0"
            return web.post("/hooks/claude", content=variables + json.dumps(here.payload(event, **fields)))

        assert "is the name of another chat" in tool("history", me="claude", room="ember")
        assert "Room code-ember" in tool("history", me="far", room=str(ember))
        assert "Claimed" in tool("claim", me="far", room="ember", paths=[f"{ember}/src"])
        assert "there is no room" in tool(
            "send", me="far", room="ember", text="Hi", to=f"claude@{ember}/src", wait=False
        )
        assert not here.try_edit("src/a.py").refused
        assert hook("PreToolUse", **here.editing("src/a.py")).status_code == 203

        team.server.agent("ci").claim("/build")
        unbound = {"name": "release", "arguments": {"me": "ci", "room": "ember"}}
        assert 'Use me="ci-2"' in web.post("/api/tool", json=unbound).text

        hook("Stop")
        here.send("Wake up", to="far")
        team.server.api("waking", "token")
        assert "far (away" in here.call("history")
        inbox.setblocking(False)
        with pytest.raises(BlockingIOError):
            inbox.accept()

        hook("SessionEnd")
        assert "Claims: src (claude" in here.call("history")
        for name, arguments in (("run_with_sudo", {"argv": ["id"]}), ("list_chats", {"app": "codex"})):
            assert "only on the server's own machine, and you are on devbox" in tool(name, **arguments)
        for route in ("discover", "waking", "server", "machines", "sign-in-link", "runners/take"):
            assert web.post(f"/api/{route}", json={}).status_code == 403
        for key, route in (("token", "status"), ("human-token", "sign-in-link")):
            copied = {"authorization": f"Bearer {team.server.key(key)}"}
            assert web.post(f"/api/{route}", json={}, headers=copied).status_code in (401, 403)
        assert web.get("/healthz", headers={"origin": team.proxy.url.replace("https", "http")}).status_code == 403


def test_hooks_wake_hold_and_pause_another_machines_chats(wired, ember, browser):  # noqa: F811
    lead, claude, codex = wired.server.agent("lead", ember), wired.chat("claude").join(), wired.chat("codex").join()
    claude.environment = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_PID": "4242"}
    assert not claude.stop()
    waiter = in_background(claude.hook_output, "Stop", "rewake")
    wait_until(lambda: "claude (idle" in lead.call("history"), "the waiter")
    lead.send("Start", to="claude")
    assert "1 new message" in waiter.result(PATIENCE)

    held = in_background(codex.stop)
    wait_until(lambda: "codex (listening" in lead.call("history"), "the hold")
    lead.send("Review it", to="codex")
    assert held.result(PATIENCE).texts == ["Review it"]

    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(wired.server.sign_in_link())
        page.goto(f"{wired.proxy.url}/admin/rooms/room/")
        page.locator("#action-toggle").check()
        page.locator("select[name=action]").select_option("pause")
        page.locator("button[name=index]").click()
        expect(page.get_by_text("Paused: 1")).to_be_visible()
    assert "paused" in codex.try_command("ls")


def test_another_machines_trouble_is_known_by_its_hooks_and_never_by_a_file_here(wired, home):
    claude, codex = wired.chat("claude").join(), wired.chat("codex").join()
    limit = troubles.recorded_rows("claude")[1]
    limit["quotaLimits"]["resetsAt"] = 2**32
    troubles.write_rows(here := home / "chat.jsonl", limit)

    troubles.fail(claude, "usage_limit", transcript_path=str(here))
    codex.hook("PostModelRequest", status="failed", error="Quota exceeded. Check your plan and billing details.")

    assert troubles.entry_of(wired.server, "claude")["trouble"]["resets_at"].endswith("T04:04:59+00:00")
    assert troubles.kind_of(wired.server, "codex") == "limit"


def test_the_admin_issues_and_revokes_tokens_and_people_speak_under_their_own_names(team, ember, browser):  # noqa: F811
    agent = team.server.agent("claude", ember).join()
    with browser.new_context(ignore_https_errors=True, base_url=team.proxy.url) as context:
        page = context.new_page()
        page.goto(team.server.sign_in_link())
        page.goto("/admin/rooms/machine/add/")
        page.get_by_label("Machine name").fill(" DevBox ")
        page.get_by_role("button", name="Issue").click()
        page.get_by_role("button", name="Replace its token").click()
        token = page.locator("#token").inner_text()
        expect(page.get_by_text("token of devbox.")).to_be_visible()
        assert "token is missing or wrong" in team.remote.install(team.proxy, team.token).stderr
        assert team.remote.install(team.proxy, token).returncode == 0
        assert not any(token.encode() in file.read_bytes() for file in team.server.home.glob("*.*") if file.is_file())

        far = team.chat("codex")
        far.claim("src")
        parked = far.park()
        page.goto("/admin/rooms/machine/")
        page.locator("#action-toggle").check()
        page.locator("select[name=action]").select_option("revoke")
        page.locator("button[name=index]").click()
        assert "you left the room" in parked.result(PATIENCE)
        assert "Claims: none" in agent.call("history")
        assert "install --server" in far.refused("history")
        assert "revoked" in team.server.cli("machines").stdout

        page.goto("/admin/auth/user/add/")
        page.locator("[name=username]").fill("sam@example.com")
        for field in ("password1", "password2"):
            page.locator(f"[name={field}]").fill("a long phrase")
        page.locator("[name=_save]").click()
        expect(page.get_by_text("was added successfully")).to_be_visible()

    with browser.new_context(ignore_https_errors=True, base_url=team.proxy.url) as context:
        page = context.new_page()
        for password in ("wrong", "a long phrase"):
            page.goto("/rooms/ember/")
            page.get_by_label("Name").fill("sam@example.com")
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_text("do not match")).to_have_count(int(password == "wrong"))
            expect(page.locator("[name=username][value='sam@example.com']")).to_have_count(int(password == "wrong"))
        page.goto("/rooms/ember/")
        say(live(page), "Carry on")
        assert "sam at example.com (human): Carry on" in agent.read()
        assert context.request.get("/admin/rooms/machine/add/").status == 403
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_text("You are signed out")).to_be_visible()


def test_install_checks_before_it_writes_and_status_and_uninstall_follow(team):
    remote, proxy = team.remote, team.proxy
    for done, cause in (
        (remote.install(proxy, ""), "that is not a token"),
        (remote.install(proxy, "0" * 64), "token is missing or wrong"),
        (remote.install(proxy, team.server.key()), "token is missing or wrong"),
        (remote.install(proxy, team.token, "--dialogs"), "Leave out --dialogs"),
        (remote.cli("install", "--server", proxy.url, input=team.token), "MEATPROXY_SERVER_CA"),
        (remote.cli("install", "--server", "agents.example.com", input=team.token), "--server must be a URL"),
        (remote.cli("install", "--server", f"http://127.0.0.1:{free_port()}", input=team.token), "did not answer"),
    ):
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr
    assert "would write" in remote.install(proxy, team.token, "--dry-run").stdout
    assert not remote.home.exists()

    assert remote.install(proxy, team.token).returncode == 0
    assert "wrote" not in remote.cli("install").stdout
    assert (remote.home / "machine-token").stat().st_mode & 0o077 == 0
    status = remote.cli("status")
    assert (status.returncode, "knows this machine as devbox" in status.stdout) == (0, True), status.stdout
    assert "uses the server at" in remote.cli("serve").stderr
    assert "only on the server's own machine" in remote.cli("machines").stderr

    team.server.stop()
    assert "HTTP 502" in remote.cli("status").stdout
    assert remote.cli("uninstall").returncode == 0
    assert "server_url" not in "".join(file.read_text() for file in remote.home.glob("config.toml"))
    assert not (remote.home / "machine-token").exists()


def test_another_machines_hook_fails_open_when_the_server_hangs(wired):
    settings = json.loads((wired.remote.folder / ".claude/settings.json").read_text())
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].removesuffix(" 2>/dev/null || true")
    payload = json.dumps({"session_id": "one", "hook_event_name": "PreToolUse"})
    wired.proxy.stop()
    with socket.create_server(("127.0.0.1", wired.proxy.port)) as silent:
        done = wired.remote.run("sh", "-c", command, input=payload)
        silent.settimeout(0)
        silent.accept()[0].close()
    wired.proxy.certificate.unlink()
    for each in (done, wired.remote.run("sh", "-c", command, input=payload)):
        assert (each.returncode, each.stdout, each.stderr) == (0, "", "")


def test_a_room_from_before_sharing_is_found_by_a_clone(home, ember):
    git(ember, "remote", "add", "origin", "git@forge.example:acme/ember.git")
    twin = new_repository(home / "elsewhere" / "twin")
    git(twin, "remote", "add", "upstream", "https://forge.example/acme/ember/")
    with Server(home / "site") as alone:
        alone.agent("claude", ember).send("From before")
        assert "Nobody has used this room" in alone.agent("", twin).call("history", me=None)
        assert "not shared" in alone.cli("machines", "--issue", "devbox").stderr
    with Server(home / "site", public_url="https://agents.example.com") as shared:
        assert shared.agent("codex", twin).call("history").texts == ["From before"]


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("git@forge.example:acme/ember.git", "forge.example/acme/ember"),
        ("ssh://git@Forge.example:2222/acme/ember.git/", "forge.example/acme/ember"),
        ("https://sam:p@ss@forge.example/acme/Ember", "forge.example/acme/ember"),
        ("forge.example:/acme/ember", "forge.example/acme/ember"),
        ("/srv/git/ember.git", ""),
        ("file:///srv/git/ember.git", ""),
        ("../ember", ""),
        ("C:/code/ember", ""),
    ],
)
def test_every_spelling_of_a_remote_is_one_origin(ember, url, origin):
    git(ember, "remote", "add", "fork", "https://forge.example/sam/ember")
    git(ember, "remote", "add", "origin", url)
    file = ember / ".git/config"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert checkouts.origin_of(ember / ".git") == origin


def test_the_hook_in_a_machines_home_is_a_stub_and_an_older_copy_is_replaced_by_the_next_chat(wired):
    program = wired.remote.home / "hook.py"
    # Nobody rewrites it at an upgrade, so the names that it imports are frozen.
    assert re.findall("^from .*", program.read_text(), re.MULTILINE) == ["from bridge.remote_hook import main"]
    program.write_text("from claims import inspection\n")
    holder, other = wired.chat("codex"), wired.chat("claude")
    holder.claim("src/a.py")
    assert other.try_edit("src/a.py").refused


def test_a_task_is_done_in_another_machines_clone_and_says_what_cannot_be_seen(wired, ember):
    lead, worker = wired.server.chat("claude", ember).join(), wired.chat("codex").join()
    lead.call("task_add", title="Fix a", to="codex", paths=[str(ember / "src/a.py")])

    pack = worker.call("task_update", task=1, action="take")

    assert "Claimed: src/a.py" in pack
    assert f"Checkout: {CHECKOUT}, on devbox, branch main." in pack
    assert not lead.try_edit("src/a.py").refused
    worker.call("task_add", title="Later", paths=["src/b.py"])
    assert "Paths: src/b.py." in worker.call("tasks", task=2, me=None)
    worker.call("task_update", task=1, action="submit")
    assert "cannot be seen from here" in lead.call("task_update", task=1, action="accept")
