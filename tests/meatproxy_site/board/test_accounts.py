"""Signing in, colleagues' accounts, and the admin's pages that hand out access."""

import os
import subprocess
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from playwright.sync_api import expect

from rooms import clock
from rooms.members import machines
from tests.support.board.browser import PHONE, live, serious_violations
from tests.support.waiting import PATIENCE

PASSWORD = "a long phrase"


@pytest.fixture
def stranger(site, browser):
    with browser.new_context(base_url=site.url) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@pytest.fixture
def shared(site, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow by design.
    site.configure(public_url=site.url)
    User.objects.create_user("sam", password=PASSWORD)


def sign_in(page, password=PASSWORD, name="sam"):
    page.goto("/")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def test_wrong_passwords_lock_that_name_for_a_while_and_never_the_owners_link(site, shared, stranger, board):
    for name in ("sam", " sam", "sam ", "sam", "\N{FULLWIDTH LATIN SMALL LETTER S}am"):
        sign_in(stranger, "wrong", name)
    sign_in(stranger)
    expect(stranger.get_by_role("alert")).to_contain_text("Try again in 10 minutes")
    for _ in range(5):
        sign_in(stranger, "wrong", "human")
    board()
    AccessAttempt.objects.update(attempt_time=clock.now() - timedelta(minutes=11))  # The library has its own clock.
    sign_in(stranger)
    live(stranger)


def test_a_colleague_is_told_the_truth_at_the_admin_and_can_change_their_password(shared, stranger):
    sign_in(stranger)
    live(stranger).goto("/admin/rooms/room/")
    expect(stranger.get_by_text("You are signed in as sam")).to_be_visible()
    assert serious_violations(stranger) == []
    stranger.get_by_role("link", name="Back to the board").click()
    stranger.get_by_role("link", name="Password").click()
    for old, outcome in (("wrong", "entered incorrectly"), (PASSWORD, "Your password is changed")):
        for field, value in {
            "old_password": old,
            "new_password1": "quite another",
            "new_password2": "quite another",
        }.items():
            stranger.locator(f"[name={field}]").fill(value)
        assert serious_violations(stranger) == []
        stranger.get_by_role("button", name="Change password").click()
        expect(stranger.get_by_text(outcome)).to_be_visible()
    stranger.get_by_role("link", name="Back to the board").click()
    live(stranger).get_by_role("button", name="Sign out").click()
    sign_in(stranger, "quite another")
    live(stranger)


def test_an_accounts_tools_leave_room_for_the_rooms_on_a_phone(shared, stranger, claude):
    claude.join()
    stranger.set_viewport_size(PHONE)
    sign_in(stranger)
    expect(live(stranger).locator(".nav-link.room")).to_be_in_viewport(ratio=1)
    stranger.get_by_role("button", name="Sign out").click()
    expect(stranger.get_by_label("Password")).to_be_visible()


def test_only_an_account_that_may_open_a_request_gets_a_link_to_it(busy, shared, stranger, board):
    sign_in(stranger)
    for page, may in ((live(stranger), False), (board(), True)):
        expect(page.locator("#secret-requests .item").first).to_be_visible()
        assert bool(page.locator("#secret-requests a[href]").count()) == may
    assert stranger.locator('a[href^="/admin"]').count() == 0


def test_reloading_the_page_of_a_new_token_keeps_that_token(site, shared, board):
    page = board()
    page.goto(f"{site.url}/admin/rooms/machine/add/")
    page.get_by_label("Machine name").fill("devbox")
    tokens = []
    for button in ("Issue", "Replace its token"):
        page.get_by_role("button", name=button).click()
        tokens.append(page.locator("#token").inner_text())
        page.reload()
        expect(page.get_by_text("already has a token")).to_be_visible()
        assert machines.holder_of(tokens[-1]) == "devbox"
    assert machines.holder_of(tokens[0]) is None


def test_a_double_click_in_the_admin_submits_once(site, shared, board):
    page = board()
    page.goto(f"{site.url}/admin/rooms/machine/add/")
    page.get_by_label("Machine name").fill("devbox")
    # The page stays, as it does while a slow server answers.
    page.evaluate("submits = 0; addEventListener('submit', (event) => (submits++, event.preventDefault()))")
    page.get_by_role("button", name="Issue").dblclick()
    assert page.evaluate("submits") == 1


def test_the_owner_cannot_be_shut_out(site, board):
    page = board()
    account = f"{site.url}/admin/auth/user/{User.objects.get().pk}"
    page.goto(f"{account}/change/")
    expect(page.locator("[name=email]")).to_be_visible()
    expect(page.locator("[name=is_active], [name=is_staff], [name=is_superuser], [name=username]")).to_have_count(0)
    assert page.request.get(f"{account}/delete/").status == 403
    User.objects.update(is_active=False, is_staff=False)
    expect(board().get_by_role("link", name="Admin")).to_be_visible()


def test_an_unshared_server_says_why_another_account_cannot_sign_in(site, board, stranger):
    page = board()
    page.goto(f"{site.url}/admin/auth/user/add/")
    expect(page.get_by_text("This server is not shared")).to_be_visible()
    stranger.goto("/")
    expect(stranger.get_by_text("This server is not shared")).to_be_visible()


def test_a_spent_link_gives_the_command_that_reaches_this_very_server(server, browser):
    link = server.sign_in_link()
    with browser.new_context() as first, browser.new_context() as second:
        first.request.get(link)
        page = second.new_page()
        page.set_viewport_size(PHONE)
        page.goto(link)
        expect(page.locator("pre")).to_be_in_viewport(ratio=1)
        command = page.locator("pre").inner_text()
        elsewhere = {name: value for name, value in os.environ.items() if not name.startswith("MEATPROXY_")}
        fresh = subprocess.run(f"{command} --print", shell=True, env=elsewhere, capture_output=True, text=True)
        page.goto(fresh.stdout.strip())
        live(page)
