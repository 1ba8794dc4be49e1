from rooms.models.chats import Chat, HookedCall, Notice
from rooms.models.members import Agent, Pause, Room
from rooms.models.messages import Delivery, Exchange, Message

__all__ = ["Agent", "Chat", "Delivery", "Exchange", "HookedCall", "Message", "Notice", "Pause", "Room"]
