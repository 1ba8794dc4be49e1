"""How much may go in and come out."""

from contextvars import ContextVar

from rooms.home.refused import Refused

# Leaves room for the envelope inside one result.
BODY_BYTES = 32 * 1024
# A client cuts a longer tool result before its model sees it. During a call, `result_bytes` is that client's own limit.
RESULT_BYTES = 40_000
result_bytes = ContextVar("result_bytes", default=RESULT_BYTES)
# Of a result, what is kept free for the lines around its messages or rows.
FRAME_BYTES = 1_500
MAIL_BYTES = RESULT_BYTES - FRAME_BYTES
# Rows in any one answer.
PAGE = 100
# More unread messages than this means that nobody is reading.
INBOX = 1_000
# Under the 60 s at which clients give up on a silent call.
DEFAULT_WAIT_S = 50
MAX_WAIT_S = 600
# The largest id that both databases can compare.
MAX_ID = 2**63 - 1

# Of a request's JSON, what lies outside its strings. Each value takes 20 times its size in memory, and time to make.
STRUCTURE_BYTES = 512 * 1024
# All the paths of one claim or release: their characters, and their folders, each of which is looked up.
PATHS_LENGTH, CLAIMED_FOLDERS = 64 * 1024, 1_000
# In one call of an editing tool: the files, and the folders on their paths. Each costs a look at the disk.
EDITED_FILES, EDITED_FOLDERS = 1_000, 20_000


def structure_fits(document: bytes) -> bool:
    """Whether parsing this JSON would make few enough values. It is found without making any."""
    if len(document) <= STRUCTURE_BYTES:
        return True
    unescaped = document.replace(b"\\\\", b"").replace(b'\\"', b"")
    pieces = unescaped.split(b'"', STRUCTURE_BYTES)
    return len(pieces) + sum(len(piece.strip()) for piece in pieces[::2]) <= STRUCTURE_BYTES


def rows_bytes() -> int:
    """What messages or rows may take of this call's result."""
    return result_bytes.get() - FRAME_BYTES


def checked_timeout(timeout: float, name: str = "timeout") -> float:
    if not 0 <= timeout <= MAX_WAIT_S:
        raise Refused(f"{name} must be from 0 to {MAX_WAIT_S} seconds, not {timeout:g}. 0 only checks.")
    return timeout


def shortened(text: str, limit: int) -> str:
    """Both ends of a long text: a command is at the start, and its verdict at the end."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]} [{len(text) - limit} characters left out] {text[limit // 2 - limit :]}"


def storable(text: str) -> str:
    """JSON can hold a NUL or half of a surrogate pair. A database and UTF-8 cannot."""
    return text.encode(errors="replace").decode().replace("\0", "")
