"""Which chat a subagent belongs to. Its hooks name only its parent, which may be a subagent too."""

from collections import OrderedDict

# More than ever run at once.
REMEMBERED = 4096

_chats: OrderedDict[str, str] = OrderedDict()


def chat_of(subagent_id: str, parent_id: str) -> str:
    """A parent's hooks always fire before its child's."""
    chat_id = _chats[subagent_id] = _chats.get(parent_id, parent_id)
    if len(_chats) > REMEMBERED:
        _chats.popitem(last=False)
    return chat_id
