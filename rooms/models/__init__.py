from rooms.models.chats import Chat, HookedCall, Notice
from rooms.models.machines import Machine
from rooms.models.members import Agent, Pause, Room
from rooms.models.messages import Delivery, Exchange, KeptMessage, Message, TroubleNotice
from rooms.models.starts import Start
from rooms.models.tasks import Task, TaskEvent
from rooms.models.work import Ask, Decision, Dialog, Reminder, Report

__all__ = [
    "Agent", "Ask", "Chat", "Decision", "Delivery", "Dialog", "Exchange", "HookedCall", "KeptMessage", "Machine",
    "Message", "Notice", "Pause", "Reminder", "Report", "Room", "Start", "Task", "TaskEvent",
    "TroubleNotice",
]  # fmt: skip
