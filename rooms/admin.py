"""The admin shows every row and edits none. Its actions call the rules that the tools and the board call."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from django.contrib import admin
from django.contrib.messages import SUCCESS, WARNING
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst

from rooms.home.refused import Refused
from rooms.mail import messages, turns
from rooms.members import agents, chats, directory, names, presence
from rooms.models import (
    Agent,
    AlertOutcome,
    Ask,
    Chat,
    Decision,
    Delivery,
    Dialog,
    Exchange,
    HookedCall,
    KeptMessage,
    Message,
    NeedRecord,
    Notice,
    Pause,
    Reminder,
    Report,
    Room,
    Start,
    Task,
    TaskEvent,
    TroubleNotice,
)
from rooms.transcripts import search
from rooms.work import asks, decisions, pausing
from rooms.work.tasks import actors, leading

Row = TypeVar("Row")
# The newest matches that a search of messages lists.
FOUND = 900


class Record(admin.ModelAdmin):  # type: ignore[type-arg]
    ordering = ("-pk",)
    show_full_result_count = False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural)})

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def apply(self, request: HttpRequest, rule: Callable[[Row], object], rows: Iterable[Row], done: str) -> None:
        """Run a rule on each row. A refusal is shown, and does not stop the others."""
        if not request.user.has_perm(f"{self.opts.app_label}.change_{self.opts.model_name}"):
            self.message_user(request, "Your account may only view these. Nothing was changed.", WARNING)
            return
        count = 0
        for row in rows:
            try:
                rule(row)
                count += 1
            except Refused as refusal:
                self.message_user(request, f"{row}: {refusal}", WARNING)
        self.message_user(request, f"{done}: {count}.", SUCCESS if count else WARNING)


def rule_action(description: str, rule: Callable[[Row], object], done: str) -> Callable[..., None]:
    """An admin action that runs the rule on each selected row."""

    @admin.action(description=description)
    def action(record: Record, request: HttpRequest, selected: Iterable[Row]) -> None:
        record.apply(request, rule, selected, done)

    return action


@admin.register(Room)
class RoomAdmin(Record):
    list_display = ("label", "folder", "turns_used", "created_at", "archived_at", "board")
    list_filter = (("archived_at", admin.EmptyFieldListFilter), "created_at")
    search_fields = ("label", "folder")
    actions = ("keep_going", "pause", "archive", "restore")
    pause = rule_action("Pause", pausing.pause, "Paused")
    archive = rule_action("Archive", directory.archive, "Archived")
    restore = rule_action("Restore", directory.restore, "Restored")

    def turns_used(self, room: Room) -> str:
        return turns.used(turns.current(room))

    def board(self, room: Room) -> str:
        return format_html('<a href="{}">Open</a>', reverse("room", args=[room.label]))

    @admin.action(description="Keep going: start a fresh exchange")
    def keep_going(self, request: HttpRequest, rooms: QuerySet[Room]) -> None:
        person = names.of_account(request.user.get_username())
        self.apply(request, lambda room: messages.keep_going(person, room), rooms, "Told to go on")


@admin.register(Agent)
class AgentAdmin(Record):
    list_display = ("name", "room", "state", "chat", "branch", "seen_at")
    list_filter = ("room", "chat__client", ("left_at", admin.EmptyFieldListFilter))
    list_select_related = ("room", "chat")
    search_fields = ("name", "room__label", "branch", "checkout")
    exclude = ("wait_ticket",)
    actions = ("pause", "remove")
    pause = rule_action("Pause", pausing.pause, "Paused")

    def state(self, agent: Agent) -> str:
        return presence.of(agent).value

    @admin.action(description="Remove from the room: free its name and claims")
    def remove(self, request: HttpRequest, selected: QuerySet[Agent]) -> None:
        self.apply(request, agents.leave, selected.filter(left_at=None), "Removed")


@admin.register(Chat)
class ChatAdmin(Record):
    list_display = ("session_id", "client", "cwd", "busy", "wake_route", "hooked_at", "ended_at", "ending")
    list_filter = ("client", "busy", "wake_route", ("ended_at", admin.EmptyFieldListFilter))
    search_fields = ("session_id", "cwd")
    # It can hold the token of the chat's own socket.
    exclude = ("environment",)
    actions = ("end",)
    end = rule_action("Mark as ended: free its names and claims", partial(chats.end, why=Chat.Ending.BY_HUMAN), "Ended")


@admin.register(Message)
class MessageAdmin(Record):
    list_display = ("id", "room", "route", "kind", "start", "created_at", "board")
    list_filter = ("room", "kind", "from_human", "is_done", "created_at")
    list_select_related = ("room",)
    search_fields = ("text",)
    search_help_text = f"The newest {FOUND} messages with all of these words."

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> tuple[Any, bool]:
        if not search_term.strip():
            return queryset, False
        room_id = request.GET.get("room__id__exact", "")
        room = Room.objects.filter(pk=room_id).first() if room_id.isdecimal() else None
        try:
            found = search.find(search_term, room=room, limit=FOUND)
        except Refused as refusal:
            self.message_user(request, str(refusal), WARNING)
            found = []
        return queryset.filter(pk__in=[message.pk for message in found]), False

    def route(self, message: Message) -> str:
        sender = message.sender_name + " (human)" * message.from_human
        return f"{sender} → {message.recipient_name}" if message.recipient_name else sender

    @admin.display(description="text")
    def start(self, message: Message) -> str:
        return Truncator(message.text).chars(60)

    def board(self, message: Message) -> str:
        return format_html('<a href="{}">Open</a>', reverse("message", args=[message.pk]))


@admin.register(Delivery)
class DeliveryAdmin(Record):
    list_display = ("message", "message__room", "message__sender_name", "agent", "status", "wakes", "changed_at")
    list_filter = ("state", "agent__room", "wakes", "old")
    search_fields = ("agent__name",)


@admin.register(Exchange)
class ExchangeAdmin(Record):
    list_display = ("id", "room", "turns", "opened_at", "closed_at", "ending")
    list_filter = ("room", "ending")
    search_fields = ("room__label",)


@admin.register(KeptMessage)
class KeptMessageAdmin(Record):
    list_display = ("__str__", "room", "sender", "recipient_name", "kept_at")
    list_filter = ("room",)
    search_fields = ("text", "sender__name")


def _unpin(decision: Decision) -> None:
    decisions.unpin(decision.room, decision.pk)


@admin.register(Decision)
class DecisionAdmin(Record):
    list_display = ("__str__", "room", "pinned_by", "pinned_at")
    list_filter = ("room",)
    search_fields = ("text", "room__label")
    actions = ("unpin",)
    unpin = rule_action("Unpin: its room's members are told", _unpin, "Unpinned")


@admin.register(Task)
class TaskAdmin(Record):
    list_display = ("__str__", "room", "title", "status", "owner", "lead", "changed_at", "board")
    list_filter = ("room", "status")
    list_select_related = ("room", "owner", "lead")
    search_fields = ("title", "brief", "owner__name", "room__label")
    actions = ("cancel",)

    def board(self, task: Task) -> str:
        query = {"room": task.room.label, "task": str(task)}
        return format_html('<a href="{}">Open</a>', reverse("tasks", query=query))

    @admin.action(description="Cancel: its owner is told to stop")
    def cancel(self, request: HttpRequest, tasks: QuerySet[Task]) -> None:
        person = names.person_from(names.of_account(request.user.get_username()))
        self.apply(
            request, lambda task: leading.cancel(actors.of_human(person, task.room), task.number), tasks, "Cancelled"
        )


@admin.register(TaskEvent)
class TaskEventAdmin(Record):
    list_display = ("__str__", "task", "task__room", "detail", "at")
    list_filter = ("task__room", "action", "from_human")
    search_fields = ("note", "name", "task__title")
    exclude = ("words",)


@admin.register(Pause)
class PauseAdmin(Record):
    list_display = ("__str__", "room", "agent", "reason", "created_at")
    list_select_related = ("room", "agent")
    list_filter = ("room",)
    search_fields = ("reason", "room__label", "agent__name")
    actions = ("resume",)
    resume = rule_action("Resume", pausing.resume, "Resumed")


@admin.register(Ask)
class AskAdmin(Record):
    list_display = ("__str__", "agent", "agent__room", "kind", "raised_at", "ending", "answered_by")
    list_filter = ("agent__room", "kind", "ending", ("closed_at", admin.EmptyFieldListFilter))
    search_fields = ("text", "answer", "agent__name")
    actions = ("dismiss",)
    dismiss = rule_action("Dismiss: send no answer", asks.dismiss, "Dismissed")


@admin.register(Dialog)
class DialogAdmin(Record):
    list_display = ("tool", "agent", "agent__room", "attended", "closed_at")
    list_filter = ("agent__room", "tool", "attended")
    search_fields = ("agent__name", "asks__text")


@admin.register(Report)
class ReportAdmin(Record):
    list_display = ("task", "agent", "agent__room", "status", "lane", "ticket", "stage", "reported_at")
    list_filter = ("agent__room", "status", "role")
    search_fields = ("task", "detail", "ticket", "lane", "agent__name")
    ordering = ("-reported_at",)


@admin.register(Reminder)
class ReminderAdmin(Record):
    list_display = ("agent", "agent__room", "at")
    list_filter = ("agent__room",)
    search_fields = ("agent__name",)


@admin.register(NeedRecord)
class NeedRecordAdmin(Record):
    list_display = ("id", "key", "hidden", "noted_at")
    list_filter = ("hidden",)
    search_fields = ("key",)


@admin.register(AlertOutcome)
class AlertOutcomeAdmin(Record):
    list_display = ("mark", "failure", "at")
    search_fields = ("failure",)


@admin.register(Notice)
class NoticeAdmin(Record):
    list_display = ("__str__", "chat", "wakes", "created_at")
    list_filter = ("wakes", "chat__client")
    search_fields = ("text", "chat__session_id")


@admin.register(TroubleNotice)
class TroubleNoticeAdmin(Record):
    list_display = ("agent", "agent__room", "chat", "message")
    list_filter = ("agent__room",)
    search_fields = ("agent__name", "chat__session_id")


@admin.register(HookedCall)
class HookedCallAdmin(Record):
    list_display = ("tool_use_id", "chat", "subagent", "at")
    list_filter = ("subagent", "chat__client")
    search_fields = ("tool_use_id", "chat__session_id")
    ordering = ("-at",)


@admin.register(Start)
class StartAdmin(Record):
    list_display = ("checkout", "agent", "base")
    list_filter = ("agent__room",)
    search_fields = ("checkout", "agent__name")
