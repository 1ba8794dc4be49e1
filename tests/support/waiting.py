import time

# Only a failing test waits this long, and a loaded machine can take most of it to start a client.
PATIENCE = 60.0


def wait_until(condition, what, timeout=PATIENCE):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(0.1)
    return value
