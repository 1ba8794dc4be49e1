"""The Code tab of the Claude desktop app."""

import sys

from bridge.clients.claude.sessions import live_session
from bridge.desktop.labels import Labels
from bridge.transcripts.saved_chat import Activity, SavedChat

APP = "claude_code"
LABELS = Labels(
    app=("Claude",),
    mode=("Code",),
    composer=("Write your prompt to Claude",),
    placeholder=("Write your prompt to Claude", "Reply...", "Reply…"),
    new_chat=("New session", "New chat"),
)
NEW_CHAT_LINK = "claude://code/new?folder={folder}&q={marker}"


def needs_the_window(chat: SavedChat, activity: Activity) -> bool:
    session = live_session(chat.id)
    return not (session and session.inbox) or sys.platform == "win32"
