"""A busy afternoon, played through the public doors."""

from tests.servers import new_repository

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
