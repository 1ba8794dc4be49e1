"""How much of the disk the copies take, and making room."""

import asyncio

from claims.copies import store, versions
from claims.copies.store import Content, NotKept
from rooms.core.database import in_database

# Every small file takes a block.
BLOCK_BYTES = 4096

_used = 0
_written_since_pruning = 0


def put(content: Content) -> None:
    """Store it, if there is room."""
    global _used, _written_since_pruning
    size = max(len(content.data), BLOCK_BYTES)
    _written_since_pruning += size
    if _used + size > versions.MAX_TOTAL_BYTES:
        raise NotKept(f"the copies have reached their limit of {versions.MAX_TOTAL_BYTES >> 20:,} MiB")
    store.put(content)
    _used += size


async def make_room() -> None:
    """Before copying. It prunes once half of the room that pruning leaves has been asked for."""
    spare = versions.MAX_TOTAL_BYTES - versions.PRUNED_BYTES
    if _written_since_pruning > spare // 2:
        await prune()


async def prune() -> None:
    global _used, _written_since_pruning
    _written_since_pruning = 0
    sizes = await in_database(versions.prune)
    await asyncio.to_thread(store.remove_all_but, sizes)
    _used = sum(sizes.values())
