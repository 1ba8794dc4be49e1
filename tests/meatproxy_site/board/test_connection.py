import httpx
import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from meatproxy_site.board import live
from tests.support.board.browser import texts
from tests.support.faults.rig import first_messages
from tests.support.servers import Server
from tests.support.waiting import PATIENCE, wait_until


def socket_of(site, path="/live/", *, signed_in=True, **options):
    cookies = httpx.get(site.sign_in_link()).cookies if signed_in else {}
    headers = {"Cookie": "; ".join(map("=".join, cookies.items()))}
    return connect(site.url.replace("http", "ws") + path, additional_headers=headers, proxy=None, **options)


def closing_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.recv(PATIENCE)
    return closed.value.rcvd.code


def test_after_an_outage_every_missed_message_appears_once_and_the_draft_is_still_there(open_board, home):
    with Server(home / ".meat-proxy", max_turns=0) as server:
        talker = server.agent("talker")
        talker.send("before")
        page = open_board(server.sign_in_link(), "/rooms/ember/")
        draft = page.get_by_label("Message", exact=True)
        draft.fill("my draft")
        server.kill()
        expect(page.locator("#offline")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.locator("#compose-error")).to_contain_text(
            "The server did not answer, so this may not have arrived"
        )

        page.context.set_offline(True)
        server.start()
        missed = [f"missed {number}" for number in range(120)]
        for text in missed:
            talker.send(text)
        expect(texts(page)).to_have_count(1)
        page.context.set_offline(False)
        expect(page.locator("#offline")).to_be_hidden()
        talker.send("after")
        expect(texts(page)).to_have_text(["before", *missed, "after"])
        expect(draft).to_have_value("my draft")
        page.reload()
        expect(draft).to_have_value("my draft")


def test_a_burst_of_a_thousand_drops_none_while_a_stalled_socket_holds_one_frame(board, site):
    site.say_as_human("ember", "start")
    page = board("/rooms/ember/")
    with socket_of(site) as stalled:
        assert "start" in first_messages(stalled)
        burst = [f"burst {number}" for number in range(1000)]
        for text in burst:
            site.say_as_human("ember", text)
        expect(page.get_by_text("burst 999")).to_be_in_viewport()
        assert texts(page).all_inner_texts() == ["start", *burst]
        with pytest.raises(TimeoutError):
            stalled.recv(0)
    page.close()
    wait_until(lambda: not live.watchers, "the server to forget both sockets")


def test_a_socket_needs_the_sign_in_our_origin_and_sense(site):
    with socket_of(site, signed_in=False) as socket:
        assert closing_code(socket) == live.RELOAD
    with pytest.raises(InvalidStatus):
        socket_of(site, origin="http://localhost:1")
    with socket_of(site) as socket:
        socket.send('{"after": -1}')
        assert closing_code(socket) == live.NONSENSE
    with socket_of(site, "/live/rooms/nowhere/") as socket:
        socket.send('{"next": true}')
        assert closing_code(socket) == live.RELOAD


@pytest.mark.parametrize("change", [{"is_active": False}, {"password": "!another"}], ids=["deactivated", "password"])
def test_an_open_socket_is_sent_nothing_once_its_account_is_locked(site, change):
    with socket_of(site) as socket:
        User.objects.update(**change)
        site.agent("lead").send("private")
        socket.send('{"next": true, "after": 0}')
        assert closing_code(socket) == live.RELOAD


def test_an_open_board_that_is_signed_out_names_the_way_back_in(board, site):
    page = board()
    Session.objects.all().delete()
    site.say_as_human("ember", "anyone?")
    expect(page.locator("h1")).to_have_text("You are signed out")
    expect(page.locator("pre")).to_contain_text("meat-proxy open")


def test_no_page_or_action_works_without_the_sign_in_or_the_csrf_token(site):
    sent = site.agent("lead").send("private")
    pages = ["/", "/rooms/ember/", f"/messages/{sent.id}/", "/after/0/", "/rooms/ember/export.md", "/needs-you/"]
    for path in [*pages, "/install-check/", "/admin/rooms/message/"]:
        answer = httpx.get(site.url + path, headers=site.headers, follow_redirects=True)
        assert (answer.status_code, "meat-proxy open" in answer.text) == (403, True), path
    form, token = {"room": "ember", "text": "forged"}, "a" * 32
    forged = {"Cookie": f"meatproxy_csrf_{site.port}={token}", "X-CSRFToken": token}
    assert httpx.post(f"{site.url}/do/send", data=form, headers=forged).status_code == 403
    with httpx.Client(base_url=site.url) as person:
        person.get(site.sign_in_link())
        assert [person.get(path).status_code for path in pages] == [200] * len(pages)
        assert person.post("/do/send", data=form).status_code == 403
        for path in ("/rooms/nowhere/", "/messages/99999999999999999999999/", "/rooms/ember/export.pdf"):
            assert "Nothing is here" in person.get(path).text
        assert "Use at most 500" in person.get("/", params={"q": "x" * 501}).text
        for path in ("/?agent=%00", "/?q=a%00", "/rooms/%00/"):
            assert "contains a NUL" in person.get(path).text
    assert site.agent("lead").call("history").texts == ["private"]
