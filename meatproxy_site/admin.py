"""The admin of who may come in: machines and accounts."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from meatproxy_site.board import sign_in
from rooms.admin import Record, rule_action
from rooms.core.database import write
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.members import machines, names
from rooms.models import Machine


@admin.register(Machine)
class MachineAdmin(Record):
    list_display = ("name", "rooms", "issued_at", "revoked_at")
    list_filter = (("revoked_at", admin.EmptyFieldListFilter),)
    search_fields = ("name",)
    exclude = ("token_hash",)
    actions = ("limit", "revoke")
    revoke = rule_action("Revoke: end its token, chats and claims", machines.revoke, "Revoked")

    def rooms(self, machine: Machine) -> str:
        return ", ".join(machine.only_rooms) or "any"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("rooms.add_machine")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: object = None) -> HttpResponse:
        """The token is in this one response. A Django message would be stored with the session."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        facts = {"title": "Issue a token", "name": request.POST.get("name", ""), "url": config().public_url}
        if request.method == "POST":
            try:
                facts |= _issue(machines.checked_name(facts["name"]), request.POST.get("replaces", ""))
            except Refused as refusal:
                messages.error(request, str(refusal))
        return TemplateResponse(request, "admin/issue_token.html", self.admin_site.each_context(request) | facts)

    @admin.action(description="Limit the rooms that it may join")
    def limit(self, request: HttpRequest, selected: QuerySet[Machine]) -> HttpResponse | None:
        if "rooms" not in request.POST:
            facts = {"title": "Limit rooms", "machines": selected, "rooms": ", ".join(selected[0].only_rooms)}
            return TemplateResponse(request, "admin/limit_rooms.html", self.admin_site.each_context(request) | facts)
        labels = [label for label in request.POST["rooms"].split(",") if label.strip()]
        self.apply(request, lambda machine: machines.limit(machine, labels), selected, "Limited")
        return None


def _issue(name: str, replaces: str) -> dict[str, str]:
    """A token is replaced only by a form that names it, so posting any form again, as a reload does, ends nothing."""
    with write():
        in_use = Machine.objects.filter(name=name, revoked_at=None).first()
        if in_use and replaces != in_use.issued_at.isoformat():
            return {"name": name, "replaces": in_use.issued_at.isoformat()}
        return {"name": name, "token": machines.issue(name)}


admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(UserAdmin):  # type: ignore[type-arg]
    """The owner's account cannot be shut out: every sign-in link leads to it."""

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["username", *sign_in.OWNERS_RIGHTS] if _is_owner(obj) else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return not _is_owner(obj) and super().has_delete_permission(request, obj)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if not (config().public_url or _is_owner(context["original"])):
            messages.warning(
                request, "This server is not shared. Set MEATPROXY_PUBLIC_URL, or nobody else can sign in."
            )
        return super().render_change_form(request, context, *args, **kwargs)


def _is_owner(account: User | None) -> bool:
    return account is not None and account.username == names.HUMAN
