from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from bridge.models import Approval, Job
from bridge.steering import jobs

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin


class Record(ModelAdmin):
    """Only a person's yes in a window allows a job, so these rows cannot be added or edited here."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Job)
class JobAdmin(Record):
    list_display = ("id", "created_at", "room", "sender", "target", "kind", "status")
    list_filter = ("state", "app", "kind")
    list_select_related = ("room",)
    search_fields = ("text", "reply", "title", "chat_id")
    actions = ("cancel",)

    @admin.action(description="Cancel the selected jobs")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        for job_id in queryset.values_list("pk", flat=True):
            jobs.cancel(job_id)


@admin.register(Approval)
class ApprovalAdmin(Record):
    list_display = ("caller", "app", "chat_id", "created_at")
    list_select_related = ("caller",)
