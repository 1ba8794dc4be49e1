from rooms.models.chats import Chat, HookedCall, Notice
from rooms.models.machines import Machine
from rooms.models.members import Agent, Pause, Room
from rooms.models.messages import Delivery, Exchange, KeptMessage, Message, TroubleNotice
from rooms.models.needs import AlertOutcome, NeedRecord
from rooms.models.starts import Start
from rooms.models.tasks import Task, TaskEvent
from rooms.models.work import Ask, Decision, Dialog, Reminder, Report

__all__ = [
    "Agent", "AlertOutcome", "Ask", "Chat", "Decision", "Delivery", "Dialog", "Exchange", "HookedCall", "KeptMessage",
    "Machine", "Message", "NeedRecord", "Notice", "Pause", "Reminder", "Report", "Room", "Start", "Task", "TaskEvent",
    "TroubleNotice",
]  # fmt: skip
