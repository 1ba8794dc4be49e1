import subprocess

import pytest

from claims import leases, queue
from tests.support.cast import in_background
from tests.support.claims.shell import ask, news
from tests.support.waiting import PATIENCE, wait_until


def in_line():
    return [pending.agent.name for pending in leases.in_line()]


def queue_up(agent, *paths, timeout=PATIENCE):
    call = in_background(agent.attempt, "claim", me=agent.name, room=agent.room, paths=paths, timeout=timeout)
    wait_until(lambda: call.done() or agent.name in in_line(), f"{agent.name} to be in line")
    return call


@pytest.fixture
def gemini(site, ember):
    return site.agent("gemini", ember)


def test_waiters_get_a_path_in_the_order_in_which_they_asked(site, codex, ember):
    codex.claim("src/a.py")
    waiters = [site.agent(f"waiter{number}", ember) for number in range(4)]
    calls = [queue_up(waiter, "src/a.py") for waiter in waiters]
    for number, holder in enumerate([codex, *waiters[:-1]]):
        holder.call("release")
        assert calls[number].result(PATIENCE) == "Claimed for 20 minutes: src/a.py."
        assert in_line() == [waiter.name for waiter in waiters[number + 1 :]]


def test_a_waiter_stays_in_line_when_another_server_process_starts(claude, codex):
    codex.claim("src")
    call = queue_up(claude, "src")
    queue.forget_waits()
    wait_until(lambda: in_line() == ["claude"], "the waiter to stand in line again")
    codex.call("release")
    assert "Claimed" in call.result(PATIENCE)


def test_a_latecomer_cannot_take_part_of_what_someone_is_waiting_for(claude, codex, gemini):
    codex.claim("src/a.py")
    waiting = queue_up(claude, "src")
    assert "claude in ember asked first, and is waiting for src" in gemini.refused("claim", paths=["src/b.py"])
    assert "README.md" in gemini.claim("README.md")
    codex.call("release")
    assert "Claimed" in waiting.result(PATIENCE)


def test_the_holder_can_extend_and_add_to_its_claim_while_others_wait_for_it(claude, codex):
    codex.claim("src/a.py")
    waiting = queue_up(claude, "src")
    assert "Claimed" in codex.claim("src/a.py", "src/b.py")
    codex.send("DONE")
    assert "Claimed" in waiting.result(PATIENCE)


def test_a_wait_that_would_close_a_circle_is_refused_at_once(claude, codex, gemini):
    for agent, path in ((claude, "a"), (codex, "b"), (gemini, "c")):
        agent.claim(path)
    first, second = queue_up(claude, "b"), queue_up(codex, "c")
    assert "would deadlock: claude cannot go on" in gemini.refused("claim", paths=["a"], timeout=600)
    gemini.call("release")
    assert "Claimed" in second.result(PATIENCE)
    codex.call("release")
    assert "Claimed" in first.result(PATIENCE)


def test_an_agent_whose_wait_ran_out_keeps_its_place_if_it_calls_again(claude, codex, gemini):
    codex.claim("src/a.py")
    refusal = claude.refused("claim", paths=["src/a.py"], timeout=0.2)
    assert "claimed by codex" in refusal
    assert "keep your place" in refusal
    second = queue_up(gemini, "src/a.py")
    first = queue_up(claude, "src/a.py")
    codex.call("release")
    assert "Claimed" in first.result(PATIENCE)
    claude.call("release")
    assert "Claimed" in second.result(PATIENCE)
    assert "Free now" not in claude.read()


def test_a_cancelled_wait_holds_nobody_up_and_claims_nothing(claude, codex, gemini):
    codex.claim("src/a.py")
    queue_up(gemini, "src/a.py")
    gemini.cancel(gemini.last_request_id)
    wait_until(lambda: not in_line(), "the line to empty")
    codex.call("release")
    assert "Claimed" in claude.claim("src/a.py")


def test_a_waiter_whose_chat_ends_gets_nothing(claude, codex):
    codex.claim("src/a.py")
    waiting = queue_up(claude, "src/a.py")
    claude.end()
    assert "left the room" in waiting.result(PATIENCE)


def test_a_waiter_gets_a_claim_that_expires(site, claude, codex):
    codex.claim("src/a.py", minutes=0.02)
    assert "Claimed" in claude.claim("src/a.py", timeout=PATIENCE)


def test_a_waiter_gets_the_claim_of_a_holder_that_is_killed(claude, codex):
    with subprocess.Popen(["sleep", "600"]) as process:
        claude.environment = {"CLAUDE_PID": process.pid}
        claude.claim("src/a.py")
        waiting = queue_up(codex, "src/a.py")
        process.kill()
    assert "Claimed" in waiting.result(PATIENCE)


@pytest.mark.parametrize("timeout", [-1, 601])
def test_an_impossible_timeout_is_refused(claude, timeout):
    assert "timeout must be from 0 to 600" in claude.refused("claim", paths=["src/a.py"], timeout=timeout)


def test_an_agent_that_was_denied_is_told_once_when_the_file_is_free(claude, codex):
    claude.join()
    codex.claim("src", "README.md")
    assert claude.try_edit("src/a.py").refused
    assert ask(claude, "rm src/a.py").refused
    waiting = claude.park()
    codex.call("release", paths=["README.md"])
    codex.call("release")
    assert waiting.result(PATIENCE).texts == ["Free now: src/a.py. Read it again before editing."]
    assert claude.read().texts == []


def test_a_denied_chat_that_never_joined_is_told_at_a_tool_call(claude, codex):
    codex.claim("src/a.py")
    assert claude.try_edit("src/a.py").refused
    codex.call("release")
    assert "Free now: src/a.py" in wait_until(lambda: news(claude), "the notice")


def test_a_path_that_goes_to_the_next_in_line_is_not_called_free(claude, codex, gemini):
    codex.claim("src/a.py")
    claude.refused("claim", paths=["src/a.py"])
    waiting = queue_up(gemini, "src/a.py")
    codex.call("release")
    waiting.result(PATIENCE)
    assert claude.read().texts == []
    gemini.call("release")
    assert "Free now: src/a.py" in claude.call("wait", timeout=PATIENCE)
