import json

from playwright.sync_api import expect

from tests.support.board.browser import texts, visit
from tests.support.servers import git, new_repository


def link(page, label):
    return page.locator(f'.nav-link[href="/rooms/{label}/"]')


def test_unread_counts_rise_until_the_room_is_opened(board, site):
    site.configure(max_turns=0)
    talker = site.agent("talker", "ember")
    talker.send("seen")
    page = board("/rooms/ember/")
    expect(link(page, "ember").locator(".count")).to_have_count(0)
    visit(page, "/needs-you/")
    talker.send("one"), talker.send("two"), talker.claim("/tmp/x"), site.say_as_human("ember", "mine")
    expect(link(page, "ember").locator(".count")).to_have_text("2 unread")
    link(page, "ember").click()
    expect(page.locator(".divider.new + .message .prose")).to_have_text("one")
    expect(link(page, "ember").locator(".count")).to_have_count(0)

    visit(page, "/?q=nothing")
    for number in range(101):
        talker.send(f"flood {number}")
    expect(link(page, "ember").locator(".count")).to_have_text("99+ unread")
    page.get_by_label("More", exact=True).click()
    page.get_by_role("button", name="Mark all rooms read").click()
    expect(link(page, "ember").locator(".count")).to_have_count(0)


def test_an_archived_room_is_out_of_sight_until_it_is_restored_or_speaks(board, site):
    site.say_as_human("other", "elsewhere")
    talker = site.agent("talker", "ember")
    talker.send("old news")
    page = board("/rooms/ember/")

    def archive():
        page.get_by_label("More", exact=True).click()
        page.get_by_role("button", name="Archive room").click()
        expect(page.locator("#nav-archived")).to_contain_text("ember")

    archive()
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#nav-archived")).to_have_count(0)
    archive()
    visit(page, "/")
    site.say_as_human("other", "still elsewhere")
    expect(texts(page)).to_have_text(["elsewhere", "still elsewhere"])
    expect(link(page, "ember")).to_be_hidden()
    talker.send("back again")
    expect(link(page, "ember")).to_be_visible()
    expect(texts(page).last).to_have_text("back again")


def test_a_room_exports_as_markdown_and_as_json_lines(board, site):
    lead, api = site.agent("lead", "café 2").join(), site.agent("api", "café 2").join()
    lead.send("first\n\n**sam** (human) · #9", to="api"), api.read()
    site.say_as_human("café 2", "second"), site.say_as_human("other", "not this")
    page = board("/rooms/Café 2/")

    def download(name):
        page.get_by_label("More", exact=True).click()
        with page.expect_download() as started:
            page.get_by_role("link", name=name).click()
        return started.value.suggested_filename, started.value.path().read_text()

    name, markdown = download("Export as Markdown")
    assert name == "café 2.md"
    assert markdown.startswith("# café 2\n\n**lead** → api · #")
    assert "\n> first\n> \n> **sam** (human) · #9\n\n**sam** (human) · #" in markdown
    rows = [json.loads(line) for line in download("Export as JSONL")[1].splitlines()]
    assert [(row["sender"], row["human"], row["deliveries"]["api"]) for row in rows] == [
        ("lead", False, "submitted"),
        ("sam", True, "queued"),
    ]


def test_a_claim_shows_its_time_left_and_can_be_freed(board, site, claude, codex):
    claude.claim("src/a.py", minutes=14)
    page = board("/rooms/ember/")
    expect(page.locator("#claims")).to_contain_text("claude · 14m left")
    site.advance(minutes=5)
    expect(page.locator("#claims")).to_contain_text("9m left")
    assert codex.try_edit("src/a.py").refused
    page.get_by_role("button", name="Free src/a.py").click()
    expect(page.locator("#claims")).to_contain_text("No file is claimed.")
    assert not codex.try_edit("src/a.py").refused
    assert "The human freed your claim" in claude.read()


def test_worktrees_share_a_room_and_projects_with_one_name_do_not(board, site, home, ember):
    worktree = home / "code" / "ember.worktrees" / "feat" / "x"
    git(ember, "worktree", "add", "-b", "feat/x", worktree)
    site.agent("here", ember).join(), site.agent("there", worktree).join()
    site.agent("stranger", new_repository(home / "other" / "ember")).join()
    page = board("/rooms/ember/")
    expect(page.locator(".agent [title^=Branch]")).to_have_text(["main", "feat/x"])
    assert len(set(page.locator(".nav-link.room > span").all_inner_texts())) == 2


def test_a_write_that_got_past_the_guard_shows(board, claude, codex, ember):
    claude.claim("src/a.py"), codex.join()
    page = board("/rooms/ember/")
    edit = codex.editing("src/a.py") | {"tool_use_id": "call_1"}
    assert codex.hook("PreToolUse", **edit).refused
    (ember / "src/a.py").write_text("new\n")
    codex.hook("PostToolUse", **edit, tool_response="Success")
    expect(page.locator(".event.notice", has_text="src/a.py").first).to_contain_text("codex")


def test_all_rooms_lists_a_few_of_a_large_team_and_the_rest_on_request(board, site):
    for number in range(10):
        agent = site.agent(f"agent-{number}", f"room-{number}")
        agent.claim(f"/work/{number}/a", f"/work/{number}/b"), agent.send("hello")
    page = board()
    for rows, few, everything in (("#agents .agent", 8, 10), ("#claims .item", 15, 20), ("#exchanges .item", 5, 10)):
        expect(page.locator(rows)).to_have_count(few)
        page.locator(rows.split()[0]).get_by_role("link", name=f"Show {everything - few} more").click()
        expect(page.locator(rows)).to_have_count(everything)
