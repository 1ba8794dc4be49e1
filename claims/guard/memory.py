"""What has been said already, so that no warning is given twice."""

from collections import OrderedDict
from collections.abc import Hashable

# Far more than all the chats on one machine bring up while it still matters.
REMEMBERED = 2_000


class Said(OrderedDict[Hashable, None]):
    """The latest things said. They are kept out of the database: a restart costs at most one repeated warning."""

    def is_first(self, key: Hashable) -> bool:
        is_new, self[key] = key not in self, None
        if len(self) > REMEMBERED:
            self.popitem(last=False)
        return is_new
