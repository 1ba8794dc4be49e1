from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from bridge.launching import closing
from bridge.models import Approval, Job, Worker, Worktree
from bridge.steering import jobs, permissions
from rooms.admin import Record, rule_action


@admin.register(Job)
class JobAdmin(Record):
    list_display = ("id", "created_at", "room", "sender", "target", "kind", "status")
    list_filter = ("room", "state", "app", "kind")
    list_select_related = ("room",)
    search_fields = ("text", "reply", "title", "chat_id")
    actions = ("cancel",)

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, selected: QuerySet[Job]) -> None:
        unfinished = selected.filter(state__in=Job.UNFINISHED)
        self.apply(request, lambda job: jobs.cancel(job.pk), unfinished, "Cancelled")


@admin.register(Approval)
class ApprovalAdmin(Record):
    list_display = ("caller", "app", "chat_id", "created_at")
    list_filter = ("app",)
    list_select_related = ("caller",)
    search_fields = ("caller__session_id", "chat_id")
    actions = ("revoke",)
    revoke = rule_action("Revoke: ask again next time", permissions.revoke, "Revoked")


@admin.register(Worker)
class WorkerAdmin(Record):
    list_display = ("name", "room", "client", "state", "lead", "worktree", "changed_at")
    list_filter = ("room", "state", "client")
    list_select_related = ("room", "lead", "worktree")
    search_fields = ("name", "prompt")
    actions = ("close",)

    @admin.action(description="Close")
    def close(self, request: HttpRequest, selected: QuerySet[Worker]) -> None:
        self.apply(request, closing.close, selected, "Closed")


@admin.register(Worktree)
class WorktreeAdmin(Record):
    list_display = ("folder", "branch", "main")
    search_fields = ("folder", "branch")
