import signal

from tests.support.waiting import wait_until


class Engine:
    """Somebody else's server, run for a test. A subclass has `_spawn` and `_answers`."""

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = self._spawn()
        wait_until(self._answers, type(self).__name__)
        return self

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.wait()
