"""Memory over a long run of abandoned calls and reconnects: python -m tests.bench.soak [ROUNDS]"""

from tests.support.isolation import ROOT  # isort: skip

import sys

import psutil

from tests.support.faults.rig import UNLIMITED, Probed
from tests.support.faults.soak import Soak
from tests.support.servers import new_repository

SAMPLES = 10


class Unforked(Probed):
    """A fork's resident memory leaves out the libraries' pages until it touches them."""

    def launch(self):
        return self.execute([sys.executable, "-I", self.script])


def main(rounds=1000):
    with Unforked(ROOT / "soak", **UNLIMITED) as server:
        soak, process = Soak(server, new_repository(ROOT / "ember")), psutil.Process(server.process.pid)
        for done in range(1, rounds + 1):
            soak.round()
            if done % max(1, rounds // SAMPLES) == 0:
                counts = ", ".join(f"{count} {name}" for name, count in server.counts().items())
                print(f"round {done:>6}: {process.memory_info().rss / 1e6:6.1f} MB, {counts}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
