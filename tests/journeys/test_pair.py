"""The real Claude Code and the real Codex, with scripted models, in one repository."""

import re

from playwright.sync_api import expect

from tests.support.board.browser import browser, open_board, say  # noqa: F401
from tests.support.clients import product
from tests.support.waiting import PATIENCE, wait_until


class Model:
    """Plays one client's model in the rig's room."""

    def __init__(self, client):
        self.client, self.name = client, client.name

    def call(self, tool, **arguments):
        self.client.mcp(product.SERVER, tool, me=self.name, room=str(self.client.rig.project), **arguments)

    def sees(self, *texts):
        shown = self.client.shown().text
        assert all(text in shown for text in texts), shown
        return shown

    def is_listening(self, server):
        return server.agent(self.name, self.client.rig.project).is_listening()


def test_claude_and_codex_finish_a_task_while_the_board_shows_it(rig, open_board):  # noqa: F811
    server = product.start(rig)
    api, notes = rig.project / "api.py", rig.project / "notes.md"
    api.write_text("LIMIT = None\n")
    notes.write_text("todo\n")
    (rig.project / "clean.sh").write_text("rm notes.md\n")
    page = open_board(server.sign_in_link())
    claude, codex = Model(rig.claude), Model(rig.codex)
    runs = [rig.codex.headless("listen"), rig.claude.headless("lead", "--allowedTools", "Bash")]

    codex.sees("listen")
    codex.call("wait")
    claude.sees("lead")
    claude.call("claim", paths=["notes.md"])
    claude.sees("Claimed for 20 minutes: notes.md")
    wait_until(lambda: codex.is_listening(server), "Codex to listen")
    claude.call("send", to="codex", text="Set LIMIT to 100 in api.py")

    codex.sees("claude -> codex: Set LIMIT to 100 in api.py")
    expect(page.get_by_text("Set LIMIT to 100 in api.py")).to_be_visible()
    codex.call("claim", paths=["api.py"])
    codex.sees("Claimed")
    rig.codex.edit(api, "LIMIT = None", "LIMIT = 100")
    codex.sees("api.py")
    rig.codex.edit(notes, "todo", "mine now")
    codex.sees("notes.md is claimed by claude")
    codex.call("send", to="claude", text="Limit set, please review")

    claude.sees("codex -> claude: Limit set, please review")
    rig.claude.edit(api, "LIMIT = 100", "LIMIT = 5")
    claude.sees("api.py is claimed by codex")
    rig.claude.edit(notes, "todo", "reviewed")
    claude.sees("notes.md")
    rig.claude.shell("cat api.py")
    claude.sees("LIMIT = 100")
    claude.call("send", to="codex", text="Please run clean.sh")

    codex.sees("Please run clean.sh")
    rig.codex.shell("sh clean.sh")
    codex.sees("that call may have changed notes.md, which claude has claimed")
    assert not notes.exists()
    codex.call("send", to="claude", text="Cleaned")

    notice = claude.sees("codex -> claude: Cleaned", "codex may have changed notes.md, which you have claimed")
    rig.claude.shell(re.search("run `(.*?)`", notice)[1])
    claude.sees("Restored notes.md")
    claude.call("wait")
    page.goto(f"{server.url}/rooms/project/")
    say(page, "Looks right, wrap up")
    claude.sees("(human): Looks right, wrap up")
    codex.sees("(human): Looks right, wrap up")
    codex.call("wait")
    claude.call("send", text="DONE: the API allows 100 requests")

    claude.sees("The exchange is closed", "Your claims are freed")
    codex.sees("DONE: the API allows 100 requests", "Your claims are freed")
    rig.claude.say("Finished.")
    rig.codex.say("Finished.")
    assert [run.wait(PATIENCE) for run in runs] == [0, 0]
    assert (api.read_text(), notes.read_text()) == ("LIMIT = 100\n", "reviewed\n")
    expect(page.get_by_text("the API allows 100 requests").first).to_be_visible()
    assert not any("[again]" in shown.text for shown in (*rig.claude.history, *rig.codex.history))


def test_each_client_is_held_by_its_stop_hook_and_goes_on(rig):
    server = product.start(rig)
    claude, codex = Model(rig.claude), Model(rig.codex)
    runs = [rig.codex.headless("listen"), rig.claude.headless("lead")]

    def stops_and_is_held(model):
        model.client.say("Nothing more for now.")
        wait_until(lambda: model.is_listening(server), f"{model.name} to be held")

    codex.sees("listen")
    codex.call("wait", timeout=0)
    codex.sees("No new messages")
    stops_and_is_held(codex)

    claude.sees("lead")
    claude.call("send", to="codex", text="Please run the tests", wait=False)
    claude.sees("Sent #")
    stops_and_is_held(claude)

    codex.sees("Please run the tests")
    report = "\n".join(f"test_{number} passed" for number in range(350))
    codex.call("send", to="claude", text=report, wait=False)
    codex.sees("Sent #")
    stops_and_is_held(codex)

    claude.sees("codex -> claude: test_0 passed", "test_175 passed", "test_349 passed")
    claude.call("send", text=f"DONE\n{report}")
    claude.sees("The exchange is closed")
    rig.claude.say("Finished.")
    codex.sees("DONE", "test_175 passed", "test_349 passed")
    rig.codex.say("Finished.")
    assert [run.wait(PATIENCE) for run in runs] == [0, 0]
