"""What the guard remembers between hooks. It is kept out of the database: a restart costs at most one warning."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)

# Far more than all the chats on one machine bring up while it still matters.
KEPT = 2_000


class Recent(Generic[Key]):
    """The latest things seen."""

    def __init__(self) -> None:
        self._seen: OrderedDict[Key, None] = OrderedDict()

    def is_first(self, key: Key) -> bool:
        if key in self._seen:
            return False
        self._seen[key] = None
        if len(self._seen) > KEPT:
            self._seen.popitem(last=False)
        return True
