"""Which working tree an agent is in. Its relative paths start there."""

from pathlib import Path

from rooms.members import sightings
from rooms.members.callers import Caller
from rooms.models import Agent
from rooms.repositories.checkouts import Checkout


def of(agent: Agent, caller: Caller, named: Checkout | None = None) -> dict[str, str]:
    """The agent's fields as of this call. `named` is what its `room` said, if that was a path."""
    locator = caller.locator
    own = sightings.locate(locator, locator.real_path(caller.cwd)) if caller.cwd else None
    called_from = str(own.root) if own else ""
    if named:
        checkout: Checkout | None = _chosen(named, own, caller)
    elif agent.checkout not in ("", called_from) and agent.called_from == called_from:
        # A label stands for the path that was given before, until the chat moves or that working tree is removed.
        is_there = locator.machine or Path(agent.checkout).exists()
        checkout = None if is_there else own
    else:
        checkout = own
    where = {"checkout": str(checkout.root), "branch": checkout.branch} if checkout else {}
    return where | {"called_from": called_from}


def _chosen(named: Checkout, own: Checkout | None, caller: Caller) -> Checkout:
    """Agents in a worktree, or in a submodule of one, often name the main checkout as their room."""
    if named.is_worktree or not own:
        return named
    if own.repository != named.repository:
        own = caller.locator.locate(own.root.parent)
    return own if own.repository == named.repository else named
