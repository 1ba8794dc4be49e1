"""When each hook last fired, for `meat-proxy status`. Only since this server started: it is not worth a write."""

from collections import defaultdict
from datetime import datetime

from bridge.clients.dialects import DIALECTS
from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, step
from bridge.hooks.verdicts import Verdict
from rooms import clock

# By machine and client, then by event.
LAST_FIRED: defaultdict[tuple[str, str], dict[str, datetime]] = defaultdict(dict)


@step(Stage.RECORD, *{event for dialect in DIALECTS.values() for event in dialect.handlers()})
def note_firing(hook: Hook, verdict: Verdict) -> None:
    LAST_FIRED[hook.machine, hook.dialect.NAME][hook.event] = clock.now()
