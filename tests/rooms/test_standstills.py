"""A room in which nothing more will happen by itself is a need."""

from rooms.members import directory
from rooms.needs import handling, registry
from rooms.work import pausing


def listed():
    return [(need.kind, need.body) for need in registry.current()]


def test_a_room_stalls_when_everyone_is_idle_or_waits_and_not_while_one_works(site, claude, codex):
    codex.join(), claude.send("build it", to="codex"), codex.read()
    waiting = claude.park(sender="codex", timeout=600)
    codex.try_command("make")
    site.advance(minutes=2)
    assert listed() == []

    codex.hook("Interrupt")
    claude.read(), waiting.result()
    waiting = claude.park(sender="codex", timeout=600)
    assert listed() == [], "it may be about to go on"
    site.advance(minutes=1)
    assert listed() == [("stalled", "codex is idle, claude waits for codex.")]
    handling.choose(registry.current()[0], 1)
    assert "Keep going." in waiting.result()
    assert "stalled" not in dict(listed())


def test_agents_that_wait_for_each_other_stay_one_need_while_they_wait_again(site):
    first, second = site.agent("first"), site.agent("second")
    waits = [first.park(timeout=600), second.park(timeout=600)]
    site.advance(minutes=1)
    [stall] = registry.current()
    waits.append(first.park(timeout=600))
    waits[0].result()
    site.advance(minutes=1)
    assert [need.key for need in registry.current()] == [stall.key]

    handling.dismiss(stall)
    assert listed() == []
    site.say_as_human("ember", "DONE")
    [wait.result() for wait in waits]


def test_a_better_reason_a_pause_or_an_agent_that_cannot_be_seen_is_no_stall(site, ember, codex):
    worker = site.chat("codex", ember, "worker")
    codex.join(), worker.send("hello"), codex.read()
    worker.call("session_ask", text="Merge?")
    worker.hook("Interrupt"), codex.hook("Interrupt")
    site.advance(minutes=1)
    assert list(dict(listed())) == ["ask"]
    handling.dismiss(registry.current()[0])
    assert list(dict(listed())) == ["stalled"]

    pause = pausing.pause(directory.existing("ember"))
    assert listed() == []
    pause.delete()
    site.agent("plain").join()
    site.advance(minutes=1)
    assert listed() == []


def test_chats_with_nothing_begun_are_only_between_prompts(site, ember, codex):
    for chat in (codex, site.chat("codex", ember, "other")):
        chat.join().hook("Interrupt")
    site.advance(minutes=10)
    assert listed() == []


def test_a_finished_job_is_a_need_until_it_is_dismissed_or_work_starts_again(site, claude, codex):
    codex.join()
    for ending in (lambda: handling.dismiss(registry.current()[0]), lambda: site.say_as_human("ember", "next")):
        claude.send("build it"), codex.read(), codex.send("DONE: it is\nbuilt"), claude.read()
        site.advance(minutes=20)
        assert listed() == [("finished", "DONE: it is built")]
        ending()
        assert listed() == []


def test_a_done_that_comes_after_its_exchange_has_lapsed_finishes_the_job_too(site, claude, codex):
    codex.join(), claude.send("build it"), codex.read()
    site.advance(minutes=45)
    codex.send("DONE: built")
    assert listed() == [("finished", "DONE: built")]
    site.advance(hours=25)
    assert listed() == []


def test_a_job_is_also_finished_when_everyone_has_reported_so(site, codex):
    codex.call("session_update", task="Ship the API", status="done")
    codex.hook("Interrupt")
    site.advance(minutes=1)
    assert listed() == [("finished", "Ship the API")]
    codex.prompt("One more thing"), codex.hook("Interrupt")
    site.advance(minutes=1)
    assert listed() == []
