import psutil


def started_at(pid: int) -> float | None:
    """When the process began, or None if it is gone. Counted from boot, so that setting the clock changes nothing."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time() - psutil.boot_time()
    except (psutil.Error, OverflowError, ValueError):
        return None


def is_running(pid: int, started: float) -> bool:
    # The boot time is known only to the second.
    return (found := started_at(pid)) is not None and abs(found - started) < 2
