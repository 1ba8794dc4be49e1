"""OpenCode's permission rules. In the order in which they are written, the last that fits decides."""

from fnmatch import fnmatchcase
from typing import Any

from bridge.installing.entries.obstacles import Layers
from bridge.installing.settings_files.formats import look_up

# Its own default, for the tools that matter here.
ALLOW = "allow"
# Under `tools`, the older way to write a rule.
SWITCHES = {True: ALLOW, False: "deny"}


def action_for(tool: str, layers: Layers, agent: str) -> object:
    """`allow`, `ask` or `deny`, for a call that no narrower pattern fits. An agent's own rules come last."""
    action: object = ALLOW
    for keys in (("tools",), ("permission",), ("agent", agent, "tools"), ("agent", agent, "permission")):
        for names, rule in _merged([look_up(settings, *keys) for settings in layers.values()]).items():
            if fnmatchcase(tool, names):
                action = rule.get("*", action) if isinstance(rule, dict) else rule
    return SWITCHES[action] if isinstance(action, bool) else action


def default_agent(layers: Layers) -> str:
    return str(next(filter(None, (settings.get("default_agent") for settings in layers.values())), "build"))


def _merged(strongest_first: list[Any]) -> dict[str, Any]:
    """A rule keeps the place that it had in the weakest file."""
    tables = (rules if isinstance(rules, dict) else {"*": rules} for rules in reversed(strongest_first) if rules)
    return {names: rule for rules in tables for names, rule in rules.items()}
