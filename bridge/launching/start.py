"""What a client's `launching` module is told of the chat that it is to open."""

from typing import NamedTuple


class Start(NamedTuple):
    name: str
    # The program is started there.
    folder: str
    # Never empty. It may start with `-`, and span lines.
    prompt: str
    model: str = ""
    # From `new_chat_id`, or that of the chat to resume.
    chat_id: str = ""
    resumes: bool = False
    # The `Rights.mode` of one of its `choices`. If it is empty, the person's settings decide.
    mode: str = ""
    # What a commit writes to outside the folder, for a client whose sandbox would forbid that.
    git_folders: tuple[str, ...] = ()
