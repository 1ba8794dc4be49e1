"""Where a person goes to see to a need."""

import re
from typing import NamedTuple

from rooms.models import Agent, Chat, Room

TMUX_VARIABLES = ("TMUX", "TMUX_PANE")
_PANE = re.compile(r"%\d+")


class Place(NamedTuple):
    folder: str = ""
    # Its id in tmux, such as %3, and the socket of that tmux server.
    pane: str = ""
    tmux_socket: str = ""
    # Empty for the server's own.
    machine: str = ""

    def __str__(self) -> str:
        folder = f"{self.machine}:{self.folder}" if self.machine else self.folder
        return ", ".join(filter(None, [folder, self.pane and f"tmux pane {self.pane}"]))

    @property
    def command(self) -> list[str]:
        """Shows its pane, if that is on this machine. Inside tmux, the verbs put `switch-client` for `attach`."""
        socket = ["-S", self.tmux_socket] if self.tmux_socket else []
        return ["tmux", *socket, "attach", "-t", self.pane] if self.pane and not self.machine else []


def of(chat: Chat | None, agent: Agent | None, room: Room | None) -> Place:
    """The most exact that is known."""
    chat = chat or (agent.chat if agent else None)
    folder = (chat and chat.cwd) or (agent and agent.checkout)
    if not folder:
        return Place(room.folder if room else "")
    if not chat:
        return Place(folder, machine=agent.machine if agent else "")
    variables = chat.environment | chat.window_variables
    if not _PANE.fullmatch(pane := variables.get("TMUX_PANE", "")):
        return Place(folder, machine=chat.machine)
    return Place(folder, pane, variables.get("TMUX", "").rsplit(",", 2)[0], chat.machine)
