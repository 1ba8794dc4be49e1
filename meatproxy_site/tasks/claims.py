"""Those who want a path hear that it is free, even if its holder timed out or died without a word."""

from claims import denials, leases, queue
from claims.models import Claim, Denial
from rooms import changes
from rooms.database import in_database

# Only while there are claims. Neither a lease's end nor a dead process sends a signal.
INTERVAL_S = 2


async def run() -> None:
    await in_database(queue.forget_waits)  # Those of the process that did this work before.
    with changes.watching(leases.CHANGED) as changed:
        while True:
            any_left = await in_database(_look)
            await changes.park(changed, changes.deadline_in(INTERVAL_S) if any_left else None)


def _look() -> bool:
    for claim in leases.standing():
        leases.holder_is_there(claim)
    if Denial.objects.exists():
        denials.tell_what_is_free()
    return Claim.objects.exists()
