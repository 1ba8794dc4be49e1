import re

import httpx
import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Permission, User
from playwright.sync_api import expect

from bridge.models import Approval, Job
from claims.models import PendingClaim
from rooms import clock
from rooms.models import Agent, Chat, Dialog, HookedCall, Machine, Notice, Pause, Reminder, Room
from rooms.work.tasks import actors, leading
from tests.support.board.browser import serious_violations
from tests.support.chats.saved import CodexChat
from tests.support.chats.steering import job_id
from tests.support.waiting import PATIENCE, wait_until

OURS = [model for model in apps.get_models() if not model.__module__.startswith(("django.", "axes."))]


@pytest.fixture
def act(site):
    """Runs an action on a model's only row, with the form that the admin's page posts."""
    with httpx.Client(base_url=site.url, follow_redirects=True, timeout=PATIENCE) as person:
        person.get(site.sign_in_link())

        def run(model, action, outcome=": 1."):
            listing = person.get(f"/admin/{model}/").text
            form = dict(re.findall(r'name="(csrfmiddlewaretoken|_selected_action)" value="([^"]+)"', listing))
            answer = person.post(f"/admin/{model}/", data=form | {"action": action, "index": 0}).text
            assert outcome in re.search(r'class="messagelist">(.*?)</ul>', answer, re.DOTALL)[1]

        yield run


def add_the_rows_that_only_last_a_moment():
    agent = Agent.objects.get(name="claude")
    Dialog.objects.create(agent=agent, tool="AskUserQuestion")
    leading.add(actors.of_agent(agent), "Add the limiter")
    Reminder.objects.get_or_create(agent=agent)
    PendingClaim.objects.create(agent=agent, places=[["/a", "", ""]], until=clock.now())
    agent.denials.create(path="/a")
    Notice.objects.create(chat=agent.chat, text="hello")
    HookedCall.objects.create(chat=agent.chat, tool_use_id="call_1/2")
    Approval.objects.create(caller=agent.chat, app="codex", chat_id="other")


def test_every_model_can_be_listed_searched_and_opened_but_not_edited(board, site, busy):
    add_the_rows_that_only_last_a_moment()
    Chat.objects.update(environment={"TOKEN": "own-socket-token"})
    page = board()
    page.get_by_role("link", name="Admin").click()
    for model in OURS:
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        expect(page.locator(f'.apps a[href="{listing}"]')).to_be_visible()
        assert admin.site.get_model_admin(model).search_fields, model
        rows = [f"{admin.utils.quote(row.pk)}/change/" for row in model.objects.all()[:1]]
        for path in ("", "?q=a", *rows):
            answer = page.request.get(site.url + listing + path)
            assert (answer.status, "own-socket-token" in answer.text()) == (200, False), listing + path
        for path in [row.replace("change", "delete") for row in rows] + ["add/"] * (model is not Machine):
            assert page.request.get(site.url + listing + path).status == 403, listing + path

    for path in ("", "rooms/room/", f"rooms/room/{Room.objects.first().pk}/change/"):
        page.goto(f"{site.url}/admin/{path}")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert serious_violations(page) == [], (path, scheme)
    page.goto(f"{site.url}/admin/rooms/message/?q=REDIS+worker")
    expect(page.locator("#result_list tbody .field-route")).to_have_text(["sam (human)"])


def test_actions_on_rooms_and_agents_go_through_the_rules(act, site, claude):
    site.configure(max_turns=1)
    claude.claim("src"), claude.send("one"), claude.call("session_ask", text="Merge?")
    User.objects.update(username="sam@example.com")
    act("claims/claim", "free")
    act("rooms/room", "keep_going")
    assert claude.read().texts == ["The human freed your claim on src.", "Keep going."]
    claude.send("two")
    claude.call("task_add", title="Add the limiter")
    act("rooms/task", "cancel")
    act("rooms/task", "cancel", "T1 is cancelled")
    act("rooms/ask", "dismiss")
    act("rooms/ask", "dismiss", "was already dismissed")
    act("rooms/agent", "pause")
    assert "paused you" in claude.try_edit("README.md")
    act("rooms/pause", "resume")
    assert not Pause.objects.exists()
    act("rooms/room", "archive")
    room = Room.objects.get(archived_at__isnull=False)
    act("rooms/chat", "end")
    assert room.agents.get().left_at


def test_a_cancelled_job_tells_its_caller_and_a_revoked_approval_is_asked_for_again(act, claude, ember, desk):
    chat = CodexChat("Unrestricted", ember).may(profile={"type": "disabled"})

    def steer():
        return job_id(claude.attempt("send_message", app="codex", chat=chat.id, text="Go on"))

    first = steer()
    desk.window().answer("yes")
    wait_until(lambda: Job.objects.get(pk=first).state == Job.State.READY, "the yes")
    act("bridge/job", "cancel")
    assert "the human cancelled it" in claude.attempt("wait_reply", job_id=first, timeout=60)
    act("bridge/approval", "revoke")
    assert Job.objects.get(pk=steer()).status == "waiting on approval"


def test_staff_who_may_only_view_cannot_act(site, act):
    site.agent("claude").join()
    User.objects.update(is_superuser=False)
    create_permissions(apps.get_app_config("rooms"), verbosity=0)
    User.objects.get().user_permissions.add(Permission.objects.get(codename="view_agent"))
    act("rooms/agent", "remove", "may only view")
    assert Agent.objects.get().is_member
