"""Many claims, and many who wait. What that costs in time is in the benchmark."""

import time
from collections import Counter

from claims import queue
from claims.models import PendingClaim
from meatproxy_site.server.loops import peers
from rooms.home.config import config
from tests.support.cast import in_background
from tests.support.claims.project import write
from tests.support.claims.shell import bash
from tests.support.installed_hooks import denial
from tests.support.waiting import PATIENCE, wait_until


def test_a_glob_over_500_claimed_files_is_denied(claude, codex, ember):
    files = [f"src/{number}.py" for number in range(500)]
    write(ember, dict.fromkeys(files, "a"))
    for start in range(0, len(files), 100):
        codex.claim(*files[start : start + 100])
    assert "claimed by codex" in denial(claude, bash("sed -i s/a/b/ src/*.py"))
    assert "src/499.py is claimed" in denial(claude, claude.editing("src/499.py"))
    assert denial(claude, claude.editing("src/a.py")) == ""


def test_claims_on_other_paths_do_not_stir_those_in_line(site, claude, codex, ember, monkeypatch):
    tries, attempt, files = Counter(), queue._try, [f"src/{number}.py" for number in range(20)]

    def counted(request, until):
        tries[request.agent.name] += 1
        return attempt(request, until)

    codex.claim(*files)
    monkeypatch.setattr(queue, "_try", counted)
    waiter, began = site.agent("waiter", ember), time.monotonic()
    waiting = in_background(waiter.claim, *files, timeout=60)
    wait_until(PendingClaim.objects.exists, "the line to form")
    for _ in range(10):
        claude.claim("README.md")
        claude.call("release")
    # One try finds what is in its way, and one follows its watch on that. On PostgreSQL, polling adds some.
    polls = 1 + (time.monotonic() - began) // peers.POLL_S if config().database_url else 0
    assert 2 <= tries["waiter"] <= 2 + polls
    codex.call("release")
    assert waiting.result(PATIENCE).startswith("Claimed")
