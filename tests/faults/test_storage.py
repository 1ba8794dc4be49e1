"""A full disk, and a database that is locked or damaged: a clear error or a delay, and then nothing is missing."""

import re
import subprocess
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from tests.support.cast import in_background
from tests.support.claims.shell import ask
from tests.support.faults.rig import UNLIMITED, database_of, opened, query, unanswered
from tests.support.isolation import need
from tests.support.servers import MEAT_PROXY, Server
from tests.support.waiting import wait_until

UNUSABLE = "the database cannot be used just now"


class OnSmallDisk(Server):
    """Its home is on a tmpfs in a mount namespace of its own, which this process reaches through /proc."""

    def __init__(self, mount, holder):
        super().__init__(mount / "home", **UNLIMITED)
        self.settings["MEATPROXY_HOME"] = str(self.home)
        self.settings["TMPDIR"] = str(mount)
        self.output = mount.with_name("server.out")
        self.home = Path(f"/proc/{holder}/root{self.home}")
        self.inside = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        self.filler = self.home.with_name("filler")

    def launch(self):
        self.lay_database()
        return self.execute([*self.inside, *MEAT_PROXY])

    def fill(self):
        with self.filler.open("ab", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(4096))


@pytest.fixture
def cramped(home):
    need("unshare", "nsenter")
    (mount := home / "disk").mkdir()
    script = 'mount -t tmpfs -o size=12m small "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system allows no private mount namespace")
        with OnSmallDisk(mount, holder.pid) as server:
            yield server


def everything(agent):
    texts = []
    while page := agent.read().texts:
        texts += page
    return texts


def test_a_full_disk_refuses_sends_and_loses_none_that_was_answered(cramped, ember):
    lead, worker = cramped.agent("lead", ember).join(), cramped.agent("worker", ember).join()
    hooked = cramped.chat("claude", ember)
    cramped.fill()
    answered = []
    for number in count():
        text = f"m{number}\n{'padding ' * 2000}"
        result = lead.attempt("send", me="lead", room=lead.room, text=text, wait=False, key=str(number))
        if result.refused:
            break
        answered.append(f"m{number}")
    assert UNUSABLE in result
    assert f"the disk that holds {cramped.settings['MEATPROXY_HOME']} is full" in result
    status = subprocess.run([*cramped.inside, *MEAT_PROXY, "status"], env=cramped.env, capture_output=True, text=True)
    assert re.search(r"FAIL disk +the disk that holds .* is full", status.stdout)
    assert "older token" not in status.stdout
    assert not hooked.try_edit("src/a.py").refused
    assert cramped.is_up()

    cramped.filler.unlink()
    assert lead.send(text, key=str(number)).startswith("Sent")
    assert everything(worker) == [*answered, f"m{number}"]


def test_the_guard_denies_on_a_full_disk(cramped, ember):
    holder, member, stranger = (cramped.chat("claude", ember, name) for name in ("holder", "member", "stranger"))
    holder.claim("src/a.py")
    member.join()
    (ember / "src/a.py").write_text("unsaved")
    filling = cramped.agent("filling", "elsewhere").join()
    cramped.fill()
    while not filling.attempt("history", me="filling", room=f"room{uuid.uuid4().hex}").refused:
        pass
    large = {"file_path": f"{ember}/src/a.py", "content": "x" * 2**20}  # Of a size that is spooled to disk.
    for chat in (member, stranger):
        assert "claimed by holder" in chat.try_edit("src/a.py")
        assert "claimed by holder" in chat.hook("PreToolUse", tool_name="Write", tool_input=large)
        assert "claimed by holder" in ask(chat, "git reset --hard")
        assert not chat.try_edit("src/b.py").refused
    assert not holder.try_edit("src/a.py").refused


def test_the_guard_denies_while_the_database_is_locked(probed, ember):
    probed.chat("codex", ember).claim("src/a.py")
    with opened(database_of(probed)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        assert "claimed by codex" in probed.chat("claude", ember).try_edit("src/a.py")


def test_serve_on_a_full_disk_says_so_and_starts_once_there_is_room(cramped):
    cramped.agent("lead").send("kept", to="worker")
    cramped.stop()
    cramped.fill()
    with pytest.raises(AssertionError, match=r"^Refused: .*the disk that holds .* is full"):
        cramped.start()
    cramped.filler.unlink()
    assert cramped.start().agent("worker").read().texts == ["kept"]


def test_a_first_start_on_a_full_disk_leaves_nothing_that_looks_damaged(cramped):
    cramped.stop()
    database_of(cramped).unlink()
    cramped.fill()
    cramped.lay_database = lambda: None
    with pytest.raises(AssertionError, match="is full"):
        cramped.start()
    cramped.filler.unlink()
    assert cramped.start().agent("lead").send("first").startswith("Sent")


def test_a_locked_database_delays_and_then_refuses_and_leaves_no_ghost_listening(probed):
    lead, worker = probed.agent("lead").join(), probed.agent("worker").join()
    with opened(database_of(probed)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        delayed = in_background(lead.send, "delayed")
        wait_until(lambda: probed.counts()["calls"], "the send to arrive")
        intruder.execute("COMMIT")
        assert delayed.result().startswith("Sent")
        assert worker.read().texts == ["delayed"]

        with unanswered(worker, "wait", timeout=600):
            wait_until(worker.is_listening, "the wait to park")
            intruder.execute("BEGIN IMMEDIATE")
        wait_until(lambda: not probed.counts()["calls"], "the server to see the hang-up")
        assert f"{UNUSABLE} (database is locked)" in lead.refused("send", text="refused", key="k")
        assert probed.is_up()
    wait_until(lambda: not worker.is_listening(), "the wait that left during the lock to be forgotten")
    lead.send("retried", key="k")
    assert worker.read().texts == ["retried"]


def test_serve_on_a_locked_database_says_so_and_does_not_come_up_by_half(probed):
    worker = probed.agent("worker")
    with unanswered(worker, "wait", timeout=600):
        wait_until(worker.is_listening, "the wait to park")
        probed.kill()
    with opened(database_of(probed)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        said = probed.cli("serve")
    assert (said.returncode, "database is locked" in said.stderr) == (1, True)
    probed.start()
    assert not worker.is_listening()


def overwrite(file, content):
    """In place. Emptied first, the file could be read by the running server as no database at all."""
    with file.open("r+b") as opened:
        opened.write(content)


def test_a_damaged_database_is_refused_and_left_as_it_is_until_it_is_restored(probed):
    lead, worker = probed.agent("lead").join(), probed.agent("worker").join()
    lead.send("kept")
    file = database_of(probed)
    assert query(probed, "PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
    sound = file.read_bytes()
    damaged = sound[:100].ljust(len(sound), b"\xa5")

    overwrite(file, damaged)
    assert "malformed" in lead.refused("send", text="refused")
    assert UNUSABLE in worker.refused("wait", timeout=0)
    overwrite(file, sound)
    assert "kept" in lead.call("history")

    probed.stop()
    sound = file.read_bytes()
    file.write_bytes(damaged)
    said = probed.cli("serve")
    assert (said.returncode, file.read_bytes()) == (1, damaged)
    assert said.stderr.startswith(f"Refused: cannot open the database {file}")
    file.write_bytes(sound)
    probed.start()
    assert worker.read().texts == ["kept"]
