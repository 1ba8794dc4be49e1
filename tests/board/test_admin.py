from django.apps import apps
from django.contrib import admin
from playwright.sync_api import expect

from rooms.models import Pause, Room
from tests.board import scene

OURS = ("rooms", "claims", "secrets_gate", "bridge")


def test_every_model_can_be_listed_searched_and_opened(board, site, home):
    scene.play(site, home)
    page = board()
    page.get_by_role("link", name="Admin").click()
    expect(page.get_by_role("link", name="Back to the board")).to_be_visible()
    for model in (model for label in OURS for model in apps.get_app_config(label).get_models()):
        assert admin.site.is_registered(model), model
        listing = f"{site.url}/admin/{model._meta.app_label}/{model._meta.model_name}/"
        row = model.objects.first()
        for url in [listing, f"{listing}?q=a", *([f"{listing}{admin.utils.quote(row.pk)}/change/"] if row else [])]:
            assert page.request.get(url).status == 200, url
    page.goto(f"{site.url}/admin/rooms/message/?q=REDIS+worker")
    expect(page.locator("#result_list tbody tr")).to_contain_text(["sam (human)"])
    expect(page.locator("#result_list tbody tr")).to_have_count(1)


def test_actions_go_through_the_rules_and_nothing_else_writes(board, site, claude):
    site.configure(max_turns=1)
    claude.claim("src"), claude.send("one")
    page = board()

    def act(model, action):
        page.goto(f"{site.url}/admin/{model}/")
        page.locator(".action-select").first.check()
        page.locator("select[name=action]").select_option(action)
        page.locator("button[name=index]").click()
        expect(page.locator(".messagelist")).to_contain_text(": 1.")

    act("claims/claim", "free")
    act("rooms/room", "keep_going")
    assert claude.read().texts == ["The human freed your claim on src.", "Keep going."]
    claude.send("two")
    act("rooms/agent", "pause")
    assert "paused" in claude.refused("history")
    act("rooms/pause", "resume")
    assert not Pause.objects.exists()
    act("rooms/room", "archive")
    room = Room.objects.get(archived_at__isnull=False)
    act("rooms/chat", "end")
    assert room.agents.get().left_at
    for path in ("add", f"{room.pk}/delete"):
        assert page.request.get(f"{site.url}/admin/rooms/room/{path}/").status == 403
