"""How much may go in and come out."""

from rooms.refused import Refused

# Leaves room for the envelope inside one result.
BODY_BYTES = 32 * 1024
# Both clients cut a longer tool result before their model sees it.
RESULT_BYTES = 40_000
# What messages may take of a result. The rest is for the lines around them.
MAIL_BYTES = RESULT_BYTES - 1_500
# Rows in any one answer.
PAGE = 100
# More unread messages than this means that nobody is reading.
INBOX = 1_000
# Under the 60 s at which clients give up on a silent call.
DEFAULT_WAIT_S = 50
MAX_WAIT_S = 600
# The largest id that both databases can compare.
MAX_ID = 2**63 - 1


def checked_timeout(timeout: float, name: str = "timeout") -> float:
    if not 0 <= timeout <= MAX_WAIT_S:
        raise Refused(f"{name} must be from 0 to {MAX_WAIT_S} seconds, not {timeout:g}. 0 only checks.")
    return timeout
