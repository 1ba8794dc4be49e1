from rooms.models.chats import Chat, HookedCall, Notice
from rooms.models.machines import Machine
from rooms.models.members import Agent, Pause, Room
from rooms.models.messages import Delivery, Exchange, Message, TroubleNotice
from rooms.models.work import Ask, Dialog, Reminder, Report

__all__ = [
    "Agent", "Ask", "Chat", "Delivery", "Dialog", "Exchange", "HookedCall", "Machine", "Message", "Notice", "Pause",
    "Reminder", "Report", "Room", "TroubleNotice",
]  # fmt: skip
