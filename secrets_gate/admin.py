from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from rooms.admin import Record
from secrets_gate import requests
from secrets_gate.models import SecretRequest


@admin.register(SecretRequest)
class SecretRequestAdmin(Record):
    """The audit trail. It can be read and a request denied, but nothing can be added, changed or approved."""

    list_display = ("created_at", "asked_by", "what", "status", "exit_code")
    list_filter = ("status",)
    search_fields = ("shown",)
    fields = (
        *("window", "chat", "status", "detail", "exit_code", "timed_out"),
        *("created_at", "approved_at", "finished_at", "collected_at"),
    )
    readonly_fields = fields
    actions = ("deny",)

    def asked_by(self, asked: SecretRequest) -> str:
        return asked.question.caller

    def what(self, asked: SecretRequest) -> str:
        return f"{asked.question.label}: {asked.question.summary}"

    def window(self, asked: SecretRequest) -> str:
        return format_html("<pre>{}</pre>", "\n".join(asked.question.lines()))

    @admin.action(description="Deny")
    def deny(self, request: HttpRequest, selected: QuerySet[SecretRequest]) -> None:
        self.apply(request, lambda asked: requests.deny(asked.pk), selected, "Denied")
