"""A power cut cannot be caused here. What it would spare is what was synced, which the system calls show."""

import re

from tests.support.faults.rig import UNLIMITED
from tests.support.isolation import need
from tests.support.servers import MEAT_PROXY, Server


class Traced(Server):
    def launch(self):
        self.lay_database()
        self.trace = self.home.with_name("trace")
        calls = "trace=pwrite64,fsync,fdatasync,sendto,write"
        return self.execute(
            ["strace", "-f", "-y", "--seccomp-bpf", "-s500", "-e", calls, "-o", self.trace, *MEAT_PROXY]
        )

    def stop(self):
        self.api("server/stop")
        self.process.wait(20)


def test_a_message_is_synced_before_it_is_answered_also_after_a_heartbeat(home, ember):
    need("strace")
    with Traced(home / ".meat-proxy", **UNLIMITED) as server:
        chat = server.chat("claude", ember)
        for number in range(3):
            chat.send(f"word{number}x")
    trace = server.trace.read_text(errors="replace")
    for number in range(3):
        before_answer = trace[: trace.index(f"Sent #{number + 1} ")]
        assert re.findall(r"(\w+)\(\d+<[^>]*db-wal>", before_answer)[-1] in ("fsync", "fdatasync")
