"""A busy afternoon, with something in every panel."""

from tests.support.chats.saved import CodexChat
from tests.support.chats.steering import job_id
from tests.support.servers import new_repository

PLAN = """The plan, in order:

1. `TokenBucket` in `src/limiter.py`, with an injected clock
2. Middleware that answers **429** with `Retry-After`
3. Tests for bursts, refill and two keys at once

Keep the store behind a small interface. I will review and run the suite."""
CODE = """The bucket is in. The core of it:

```python
def take(self, key: str, cost: int = 1) -> float:
    tokens = min(self.burst, self._refilled(key))  # never above the burst
    return 0.0 if tokens >= cost else (cost - tokens) / self.rate
```
"""
TABLE = """Load test, 200 clients for 60 s:

| Store | p50 | p99 | Refused |
|---|--:|--:|--:|
| memory | 0.4 ms | 1.9 ms | 12.1% |
| Redis | 1.1 ms | 6.3 ms | 12.0% |
"""
LOG = (
    "Full output of the failing run:\n\n```\n" + "".join(f"tests/test_{n}.py ........ ok\n" for n in range(30)) + "```"
)


def play(site, home):
    docs = site.agent("writer", "docs-site")
    site.agent("editor", "docs-site").join()
    docs.send("The quick start is redrafted. See https://example.com/draft", to="editor")
    site.agent("editor", "docs-site").read()
    site.agent("editor", "docs-site").send("DONE: two typos fixed, otherwise good to publish.")
    site.agent("scout", "old-spike").send("DONE nothing worth keeping")

    lead, api = site.agent("lead", "launch").join(), site.agent("api", "launch").join()
    lead.send(LOG)
    for turn in range(11):
        (lead if turn % 2 else api).send(f"Checked step {turn + 1} of the release list.")

    ember = new_repository(home / "code" / "ember")
    claude, codex = site.chat("claude", ember).join(), site.chat("codex", ember).join()
    reviewer = site.chat("claude", ember, "reviewer").join()
    claude.send("Is the login test still flaky on your side?", to="codex")
    codex.read()
    codex.send("DONE: it raced the session cookie. Fixed in `tests/test_login.py`, 200 runs green.")
    claude.read(), reviewer.read()
    brief = claude.send(PLAN, to="codex", kind="handoff")
    codex.read()
    codex.claim("src/limiter.py", "src/api")
    claude.claim("tests/test_limiter.py", minutes=14)
    codex.send(CODE, to="claude", reply_to=brief.id)
    claude.read()
    site.say_as_human(ember, "Use Redis for the store. We run three workers in production.")
    claude.read(), codex.read(), reviewer.read()
    codex.send(TABLE)
    codex.call("release", paths=["src/api"])
    claude.read(), reviewer.read()
    claude.send("Can you check the refill maths for a clock that steps back?", to="reviewer", kind="question")
    codex.hook("UserPromptSubmit", prompt="go on")
    return claude, codex, reviewer


def report(site, claude, codex, reviewer):
    work = {"lane": "api", "ticket": "ENG-412"}
    ask = {"text": "Enforce the limit at launch, or only log at first?", "options": ["Enforce it", "Log for a week"]}
    claude.call("session_update", task="Rate limiting: plan and review", status="waiting", role="lead", ask=ask, **work)
    codex.call("session_update", task="Token bucket on Redis", status="working", role="worker", stage="build", **work)
    reviewer.call("session_update", task="Check the refill maths", status="working", stage="review", **work)
    site.agent("api", "launch").call(
        "session_update", task="Release 2.4", status="blocked", detail="The staging certificate expired", lane="release"
    )
    site.agent("lead", "launch").call("session_update", task="Release notes", status="idle", lane="release")


def steer(claude, runner):
    """One job that was answered, and one under way."""
    claude.permission_mode = "bypassPermissions"
    chat = CodexChat("Migrate the billing tables", claude.cwd)
    answered, running = (
        job_id(claude.attempt("send_message", app="codex", chat=chat.id, text=text))
        for text in ("Where are you stuck?", "Skip the index for now")
    )
    runner.take()
    runner("sent", id=running, chat_id=chat.id, how="steered")
    runner("finish", id=answered, reply="On the index for `invoices`: it locks the table.")


def play_all(site, home, desk, runner):
    """Returns the open window, which must be kept for its request to stay open."""
    claude, codex, reviewer = play(site, home)
    report(site, claude, codex, reviewer)
    steer(claude, runner)
    login = {"argv": ["git", "push", "origin", "main"], "via": "env", "env_name": "GH_TOKEN"}
    codex.call("run_with_secret", purpose="Push the limiter", me=None, room=None, **login)
    window = desk.window()
    site.agent("mobile", "ios-app").send("Which header carries the retry time?", to="codex")
    return window
