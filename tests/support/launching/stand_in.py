"""Stands in for a client's program, where the rules of launching are tested. The journeys start the real ones.

It writes down how it was started, shows $SCREEN, and then exits with $EXIT or else stays.
"""

import json
import os
import sys
import time
from pathlib import Path

started = {"argv": sys.argv[1:], "cwd": str(Path.cwd()), "env": dict(os.environ), "pid": os.getpid()}
draft = Path(sys.argv[0]).with_name(f"{os.getpid()}.draft")
draft.write_text(json.dumps(started))
draft.rename(draft.with_name(f"{time.time_ns()}.started"))
print(os.environ.get("SCREEN", "The stand-in is ready."), flush=True)
if "EXIT" in os.environ:
    sys.exit(int(os.environ["EXIT"]))
for line in sys.stdin:
    print("It read:", line, flush=True)
