"""Waking idle chats, and keeping track of which chats are still open. See docs/reference/waking.md."""
