"""Which working tree an agent is in. Its relative paths start there."""

import os
from typing import NamedTuple

from rooms.members import sightings
from rooms.members.callers import Caller
from rooms.models import Agent
from rooms.repositories.checkouts import Checkout


class Whereabouts(NamedTuple):
    """What the disk says at one call."""

    # That of the chat's folder.
    own: Checkout | None
    # That which the call's `room` means, if it was a path.
    named: Checkout | None
    # The agent's working tree, if it has been removed.
    removed: str

    def fields_of(self, agent: Agent) -> dict[str, str]:
        """The agent's fields as of this call."""
        called_from = str(self.own.root) if self.own else ""
        # A label stands for the path that was given before, until the chat moves or that working tree is removed.
        stays = agent.checkout not in ("", called_from, self.removed) and agent.called_from == called_from
        checkout = self.named or (None if stays else self.own)
        where = {"checkout": str(checkout.root), "branch": checkout.branch} if checkout else {}
        return where | {"called_from": called_from}


def of(caller: Caller, agent: Agent | None, named: Checkout | None = None) -> Whereabouts:
    """It reads the disk, so call it before the write lock."""
    locator = caller.locator
    own = sightings.locate(locator, locator.real_path(caller.cwd)) if caller.cwd else None
    last = agent.checkout if agent and not locator.machine else ""
    return Whereabouts(own, _chosen(named, own, caller) if named else None, "" if os.path.exists(last) else last)  # noqa: PTH110


def _chosen(named: Checkout, own: Checkout | None, caller: Caller) -> Checkout:
    """Agents in a worktree, or in a submodule of one, often name the main checkout as their room."""
    if named.is_worktree or not own:
        return named
    if own.repository != named.repository:
        own = caller.locator.locate(own.root.parent)
    return own if own.repository == named.repository else named
