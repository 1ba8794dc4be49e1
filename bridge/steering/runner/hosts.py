"""The processes that the runner runs for chats that nobody has open: one a chat, until it falls quiet."""

import asyncio
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

Process = TypeVar("Process")

# Long enough for a quick follow-up to find the process, and short enough for the person to open the chat soon after.
QUIET_S = 3


@dataclass
class Host(Generic[Process]):
    process: Process
    first_job: int
    stack: AsyncExitStack
    jobs: set[int] = field(default_factory=set)


class Hosts(Generic[Process]):
    def __init__(self) -> None:
        self.running: dict[str, Host[Process]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._retiring: set[asyncio.Task[None]] = set()

    def lock(self, chat_id: str) -> asyncio.Lock:
        """Held while delivering and while a process ends, so that a chat never has two."""
        return self._locks.setdefault(chat_id, asyncio.Lock())

    @staticmethod
    async def start(process: AbstractAsyncContextManager[Process], job_id: int) -> Host[Process]:
        stack = AsyncExitStack()
        return Host(await stack.enter_async_context(process), job_id, stack)

    def keep(self, chat_id: str, host: Host[Process], job_id: int, held: AsyncExitStack) -> None:
        """The process runs at least until the job lets go of `held`."""
        self.running[chat_id] = host
        host.jobs.add(job_id)

        @held.callback
        def let_go() -> None:
            self._retiring.add(retiring := asyncio.create_task(self._retire_if_quiet(chat_id, host, job_id)))
            retiring.add_done_callback(self._retiring.discard)

    async def _retire_if_quiet(self, chat_id: str, host: Host[Process], job_id: int) -> None:
        await asyncio.sleep(QUIET_S)
        async with self.lock(chat_id):
            host.jobs.discard(job_id)
            if not host.jobs:
                await self.retire(chat_id, host)

    async def retire(self, chat_id: str, host: Host[Process]) -> None:
        await host.stack.aclose()
        if self.running.get(chat_id) is host:
            del self.running[chat_id]
