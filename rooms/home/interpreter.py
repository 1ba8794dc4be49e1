"""The Python that runs this product, spelled one way."""

import os
import sys

# An environment has several names for its Python, and installers differ in which they start. What gets written into
# a client's settings must not depend on that, because any change voids Codex's trust in a hook.
_PLAIN = os.path.join(sys.prefix, "bin", "python")  # noqa: PTH118
PYTHON = _PLAIN if sys.prefix != sys.base_prefix and os.path.exists(_PLAIN) else sys.executable  # noqa: PTH110
# A login on Windows starts pythonw.exe, which has no console, so each program that it ran would open one. The server
# is python.exe with a hidden console, and all that it starts, however far down, inherits that.
if PYTHON.lower().endswith("pythonw.exe"):
    PYTHON = PYTHON[: -len("w.exe")] + ".exe"


def running(module: str) -> list[str]:
    """The command that runs one of our modules. Isolated, because a user's project may have its own `rooms` folder."""
    return [PYTHON, "-I", "-m", module]


def meat_proxy(*arguments: str) -> list[str]:
    """`meat-proxy`, whatever is on PATH."""
    return [*running("meatproxy_site"), *arguments]
