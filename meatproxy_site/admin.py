"""The admin of machines. It is here, beside access, because it hands out tokens."""

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from rooms import machines
from rooms.admin import Record
from rooms.home.config import config
from rooms.models import Machine
from rooms.refused import Refused


@admin.register(Machine)
class MachineAdmin(Record):
    list_display = ("name", "issued_at", "revoked_at")
    list_filter = (("revoked_at", admin.EmptyFieldListFilter),)
    search_fields = ("name",)
    exclude = ("token_hash",)
    actions = ("revoke",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("rooms.add_machine")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: object = None) -> HttpResponse:
        """The token is in this one response. A Django message would be stored with the session."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        name, token = request.POST.get("name", ""), ""
        if request.method == "POST":
            try:
                name, token = machines.checked_name(name), machines.issue(name)
            except Refused as refusal:
                messages.error(request, str(refusal))
        facts = {"title": "Issue a token", "name": name, "token": token, "url": config().public_url}
        return TemplateResponse(request, "admin/issue_token.html", self.admin_site.each_context(request) | facts)

    @admin.action(description="Revoke: end its token, chats and claims")
    def revoke(self, request: HttpRequest, selected: QuerySet[Machine]) -> None:
        self.apply(request, machines.revoke, selected, "Revoked")
