"""The Codex desktop app."""

from bridge.desktop.labels import Labels
from bridge.transcripts.saved_chat import Activity, SavedChat

APP = "codex"
PROMPTS = ("Ask for follow-up changes", "Ask Codex to do anything")
LABELS = Labels(
    app=("Codex", "ChatGPT"),
    mode=("Codex",),
    composer=PROMPTS,
    placeholder=PROMPTS,
    new_chat=("New chat", "New thread"),
)
NEW_CHAT_LINK = "codex://new?path={folder}&prompt={marker}"


def needs_the_window(chat: SavedChat, activity: Activity) -> bool:
    return activity == "busy"
