"""What the two chats say and do. Claude leads and reviews, and Codex builds."""

from meatproxy_site.cli.output import show
from meatproxy_site.demo import project
from meatproxy_site.demo.player import Player
from meatproxy_site.demo.project import API_FILE, BUG, FIX, LIMITS_FILE, TESTS_FILE

NOBODY = ""
ENFORCE, LOG_ONLY = "Enforce it now", "Only log for a week"
# Scripts wait for these two lines.
ASKING = "Waiting for you: claude has a question on the board."
OVER = "That is the whole script. The board stays up until you press Ctrl+C."

OPENING = "This demo follows a script, and no model is running. The server, the tools and the guard are real."
BRIEF = f"""\
Please add rate limiting to `search()`. One API key made half of yesterday's requests.

- A token bucket per key in `{LIMITS_FILE}`: bursts of 20, refilled at 1 a second
- Over the limit, answer **429** with `Retry-After`

I'll write `{TESTS_FILE}` meanwhile. Done is those tests passing."""
QUESTION = "Should the buckets live in memory or in Redis? In memory, a restart hands everyone a fresh burst."
ANSWER = "In memory. It's one process, and a free burst per deploy hurts nobody."
BUILT = f"The limiter is in `{LIMITS_FILE}` and wired into `{API_FILE}`. Ready for review."
REVIEW = """\
One bug: the refill has no ceiling, so a key that idles for an hour can spend it all at once (`{failure}`). \
The file is yours, so here is the fix for line 11:

```diff
- {bug}
+ {fix}
```"""
FIXED = "Good catch. The refill is now capped at `BURST`, and all {tests}."
ASK = "The limiter is ready. The busiest key will get 429s as soon as it ships. How should it go out?"
DISMISSED = "You dismissed my question, so I'll take the way that refuses nobody yet, and only log."


async def lead(claude: Player) -> None:
    async def report(status: str, stage: str) -> None:
        task = "Rate limiting: tests and review"
        await claude.call("session_update", task=task, status=status, lane="api", stage=stage, role="lead")

    await report("working", "plan")
    await claude.call("send", to="human", text=OPENING, kind="ack", wait=False)  # The board covers the terminal.
    await claude.say("codex", BRIEF, kind="handoff")
    await claude.call("claim", paths=[TESTS_FILE])
    question = await claude.hear("codex")
    await claude.think()
    await claude.say("codex", ANSWER, reply_to=question.id)
    await claude.write(TESTS_FILE, project.TESTS)

    await claude.hear("codex")
    await report("working", "review")
    failure = await claude.run_tests()
    await claude.think()
    if denial := await claude.ask_the_guard(LIMITS_FILE):
        show(f"claude tries to fix it in place, and the guard says: {denial}")
    await claude.think()
    await claude.say("codex", REVIEW.format(failure=failure, bug=BUG, fix=FIX))

    await claude.hear("codex")
    tests = await claude.run_tests()
    await claude.think()
    await report("waiting", "rollout")
    ask = await claude.ask(ASK, ENFORCE, LOG_ONLY)
    show(f"\n{ASKING}")
    choice = await claude.answer_to(ask)
    if not choice:
        await claude.say("human", DISMISSED, kind="ack")
    elif not choice.text.endswith((ENFORCE, LOG_ONLY)):
        await claude.admit_script(choice)
    await claude.think()
    outcome = "enforced from the next deploy"
    if not choice or choice.text.endswith(LOG_ONLY):
        await claude.say("codex", "We'll only log for the first week. Please switch `ENFORCE` off.")
        await claude.hear("codex")
        outcome = "only logged until `ENFORCE` is switched on"
    await claude.say("codex", f"DONE: `search()` is limited per key, {outcome}. With the limit on, {tests}.")
    await report("done", "done")
    show(f"\n{OVER}")
    await claude.hear(NOBODY)


async def work(codex: Player) -> None:
    async def report(status: str, stage: str) -> None:
        task = "Token bucket for search()"
        await codex.call("session_update", task=task, status=status, lane="api", stage=stage, role="worker")

    await codex.hear("claude")
    await report("working", "build")
    await codex.think(2)
    await codex.call("claim", paths=[LIMITS_FILE, API_FILE])
    await codex.say("claude", QUESTION, kind="question")
    await codex.hear("claude")
    await codex.write(LIMITS_FILE, project.LIMITS)
    await codex.write(API_FILE, project.API)
    await codex.say("claude", BUILT)

    await codex.hear("claude")
    await codex.think()
    await codex.write(LIMITS_FILE, project.LIMITS.replace(BUG, FIX))
    await report("waiting", "review")
    await codex.say("claude", FIXED.format(tests=await codex.run_tests()))

    if not (await codex.hear("claude")).text.startswith("DONE"):
        await codex.write(API_FILE, project.API.replace("ENFORCE = True", "ENFORCE = False"))
        await codex.say("claude", "`ENFORCE` is off. A key over its limit is logged and still served.")
        await codex.hear("claude")
    await report("done", "done")
    await codex.hear(NOBODY)
