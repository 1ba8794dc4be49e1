"""How a client shows in the commands that it runs. Every shell verb loads this, and none of the contract."""

from typing import NamedTuple


class Shell(NamedTuple):
    # The variables that hold the chat's id, and the pid of a process that the chat ends with.
    session_variable: str = ""
    pid_variable: str = ""
    # For a client that may name no chat there. Where one of these is set, its process is looked for above the command.
    unnamed_chat_variables: tuple[str, ...] = ()
