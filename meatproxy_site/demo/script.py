"""What the team says and does. The person may step in anywhere, so each move starts from where its task now stands."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from meatproxy_site.cli.output import show
from meatproxy_site.demo import project
from meatproxy_site.demo.player import SCRIPTED, Player
from meatproxy_site.demo.project import API_FILE, API_TESTS_FILE, BUG, FIX, LIMITS_FILE, README_FILE
from rooms.home.refused import Refused

ENFORCE, LOG_ONLY = "Enforce it now", "Only log for a week"
# Scripts wait for these lines.
REVIEWING = "Waiting for you: a task is ready for your review on the board."
ASKING = "Waiting for you: claude has a question on the board."
OVER = "That is the whole script. The board stays up until you press Ctrl+C."

OPENING = "This demo follows a script, and no model is running. The server, the tools and the changes are real."
BUCKET = {
    "title": "A token bucket for each API key",
    "brief": "One key made half of yesterday's requests. Allow bursts of 20, refilled at 1 a second.",
    "paths": [LIMITS_FILE],
}
REFUSAL = {
    "title": "Answer 429 over the limit",
    "brief": "In `search()`, with `Retry-After`. Customers will see this, so submit it to the human.",
    "paths": [API_FILE, API_TESTS_FILE],
}
ROLLOUT = {"title": "Document it and roll it out", "paths": [README_FILE, API_FILE]}
QUESTION = "Should the buckets live in memory or in Redis? In memory, a restart hands everyone a fresh burst."
ANSWER = "In memory. It's one process, and a free burst per deploy hurts nobody."
REVIEW = """\
The refill has no ceiling, so a key that idles for an hour can spend it all at once (`{failure}`). Line 11:

```diff
- {bug}
+ {fix}
```"""
HALF_DONE = "Each key has its bucket in `search()`. Still to do: the 429, and its tests."
HAND_OVER = "claude-2 is out of usage. Go on from the draft in its worktree."
BACK_TO_CODEX = "In this script only codex knows how to do this one."
UNCHANGED = "This demo has no model to act on your review, so here it is again, unchanged. A real agent would fix it."
ASK = "The limiter is ready. The busiest key will get 429s as soon as it ships. How should it go out?"
DISMISSED = "You dismissed my question, so I'll take the way that refuses nobody yet, and only log."
_STANDING = re.compile(r"T\d+ (\w+)(?:(?:, for| by| pending,) ([\w-]+))?(?:'s work waits for (the human))?")


class Standing(NamedTuple):
    status: str
    owner: str
    is_with_human: bool

    @property
    def is_finished(self) -> bool:
        return self.status in ("done", "cancelled")


class Team:
    """Claude leads and reviews, Codex builds, and a second Claude runs out of usage."""

    def __init__(self, lead: Player, codex: Player, second: Player) -> None:
        self.lead, self.codex, self.second = lead, codex, second
        self._bucket = ""
        # By the lead, and not yet put right.
        self._returned: set[str] = set()

    async def play(self) -> None:
        lead, codex, second = self.lead, self.codex, self.second
        await lead.insist("send", to="human", text=OPENING, kind="ack", wait=False)  # The board covers the terminal.
        bucket = self._bucket = await lead.add(**BUCKET, to=codex.name)
        refusal = await lead.add(**REFUSAL, to=second.name)
        rollout = await lead.add(**ROLLOUT)

        await asyncio.gather(self._see_through(bucket, self._build_bucket), self._run_out_on(refusal))
        await self._see_through(refusal, self._finish_refusal, reviewer="human")
        await second.come_back()
        is_enforced = await self._ask_how_to_roll_out()
        await self._see_through(rollout, lambda _: self._roll_out(is_enforced))

        outcome = "enforced from the next deploy" if is_enforced else "only logged until `ENFORCE` is switched on"
        statuses = [(await _standing(lead, task)).status for task in (bucket, refusal, rollout)]
        if "cancelled" in statuses:
            outcome = "less what you cancelled"
        done = f"DONE: `search()` is limited per key, {outcome}. An accepted task's page has the command that merges."
        await lead.insist("send", text=done, wait=False)
        show(f"\n{OVER}")
        await asyncio.gather(*(player.listen_for_good() for player in (lead, codex, second)))

    async def _see_through(self, task: str, work: Callable[[str], Awaitable[str]], reviewer: str = "") -> None:
        """Codex does the work, which returns the note to submit it with."""
        lead, codex, has_submitted, is_announced = self.lead, self.codex, False, False
        while not (now := await _standing(lead, task)).is_finished:
            async with lead.unless_refused():
                if now.is_with_human:
                    if not is_announced:
                        show(f"\n{REVIEWING}")
                    is_announced = True
                    await self._listen()
                elif now.status == "review":
                    await self._review(task)
                elif now.owner != codex.name:
                    await lead.read_mail()
                    await lead.think(2)
                    is_hand_over = now.owner == self.second.name and self.second.is_at_limit
                    note = HAND_OVER if is_hand_over else BACK_TO_CODEX if now.owner else ""
                    await lead.update(task, "assign", to=codex.name, note=note)
                elif now.status == "open":
                    await codex.take(task)
                else:
                    await codex.read_mail()
                    note = UNCHANGED if has_submitted and task not in self._returned else await work(task)
                    await codex.update(task, "submit", note=note, to=reviewer)
                    self._returned.discard(task)
                    has_submitted = True

    async def _review(self, task: str) -> None:
        lead, theirs = self.lead, self.codex.checkout
        await lead.read_mail()
        with suppress(Refused):  # Without git there are no changes to read.
            await lead.call("changes", of=task)
        result = await lead.run_tests(theirs)
        if task != self._bucket or result.endswith("pass"):
            await lead.update(task, "accept", note=f"I ran the tests: {result}.")
            return
        await lead.update(task, "return", note=REVIEW.format(failure=result, bug=BUG, fix=FIX))
        self._returned.add(task)

    async def _build_bucket(self, task: str) -> str:
        lead, codex = self.lead, self.codex
        if task in self._returned:
            await codex.commit("Cap the refill", {LIMITS_FILE: project.LIMITS.replace(BUG, FIX)})
            return f"Good catch. The refill is now capped at `BURST`, and {await codex.run_tests()}."
        await codex.say(lead.name, QUESTION, kind="question", key="where")
        await lead.read_mail()
        await lead.say(codex.name, ANSWER, key="in memory")
        await codex.read_mail()
        await codex.commit("Add a token bucket", {LIMITS_FILE: project.LIMITS})
        return f"The bucket is in `{LIMITS_FILE}`."

    async def _run_out_on(self, task: str) -> None:
        second = self.second
        while not second.is_at_limit:
            now = await _standing(second, task)
            if now.owner != second.name or now.is_finished:
                return
            async with second.unless_refused():
                await second.take(task)
                await second.write(API_FILE, project.API_DRAFT)
                await second.update(task, "note", note=HALF_DONE)
                await second.think(2)
                await second.hit_the_limit()

    async def _finish_refusal(self, task: str) -> str:
        await self.codex.commit("Answer 429 over the limit", {API_FILE: project.API, API_TESTS_FILE: project.API_TESTS})
        return f"Over its limit, a key gets 429 with Retry-After. I ran the tests: {await self.codex.run_tests()}."

    async def _ask_how_to_roll_out(self) -> bool:
        """Whether to enforce the limit at once."""
        lead = self.lead
        await lead.ask(ASK, ENFORCE, LOG_ONLY)
        show(f"\n{ASKING}")
        while "asks human" in await lead.insist("who"):
            await self._listen()
        await lead.listen(0)
        if not (choice := lead.answer):
            await lead.insist("send", to="human", text=DISMISSED, kind="ack", wait=False)
        elif not choice.text.endswith((ENFORCE, LOG_ONLY)):
            await lead.insist("send", to="human", text=SCRIPTED, kind="ack", reply_to=choice.id, wait=False)
        return bool(choice and not choice.text.endswith(LOG_ONLY))

    async def _roll_out(self, is_enforced: bool) -> str:
        files = {README_FILE: project.README}
        if not is_enforced:
            files[API_FILE] = project.API.replace("ENFORCE = True", "ENFORCE = False")
        await self.codex.commit("Document the limits", files)
        return f"The README has the limits, and `ENFORCE` is {'on' if is_enforced else 'off'}."

    async def _listen(self) -> None:
        """For a moment, while it is the person's move."""
        await asyncio.gather(*(each.listen() for each in (self.lead, self.codex, self.second) if not each.is_at_limit))


async def _standing(reader: Player, task: str) -> Standing:
    found = _STANDING.search(await reader.insist("tasks", task=task))
    assert found
    return Standing(found[1], found[2] or "", bool(found[3]))
