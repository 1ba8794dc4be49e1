"""The promises as plain facts, one to a line. Wording is left out, because it may improve."""

import json
import re
from pathlib import Path

from tests.contract import surface

CURRENT = Path(__file__).with_name("snapshot.json")
RELEASED = Path(__file__).with_name("released")
CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"


def take():
    facts = {}
    for name, (group, tool) in surface.tools().items():
        hints = {"readOnlyHint": False, "destructiveHint": False} | tool.annotations.model_dump(exclude_none=True)
        assert tool.annotations.readOnlyHint or tool.annotations.destructiveHint is not None  # Or MCP assumes it is.
        facts[f"tool {name}"] = {"group": group, **hints}
        facts |= {f"tool {name}: {each.name}": _of(each) for each in surface.arguments_of(tool)}
    for name, parser in surface.commands().items():
        flags = list(surface.flags_of(parser))
        positions = [flag.name for flag in flags if not flag.is_option]
        facts[name] = {}
        for flag in flags:
            facts[f"{name}: {positions.index(flag.name) + 1 if flag.name in positions else flag.name}"] = _of(flag)
    facts |= {f"exit code of {name}": {"code": code} for name, code in surface.exit_codes().items()}
    facts |= {f"setting {each.name}": {"default": each.default} for each in surface.settings()}
    facts |= {f"route {route}": {} for route in surface.routes()}
    return json.loads(text_of(facts))


def _of(argument):
    return {field: getattr(argument, field) for field in ("type", "required", "default", "choices")}


def text_of(facts):
    return "{\n" + ",\n".join(f"  {json.dumps(name)}: {json.dumps(fact)}" for name, fact in facts.items()) + "\n}\n"


def announced_removals(changelog):
    """The facts that lines such as "- Removed: `meat-proxy compact --channel`. Use `--room`." give up.

    A line counts only if it goes on to give the upgrade step.
    """
    named = re.findall(r"^- Removed: `([^`]+)`\. \S", changelog, re.MULTILINE)
    return {name.replace(" --", ": --") for name in named}


def broken(promised, offered):
    """What would fail, or mean something else, for a program that was written against `promised`."""
    for name, fact in promised.items():
        if name not in offered:
            yield f"{name} is gone"
            continue
        for field, was in fact.items():
            now = offered[name].get(field)
            if (name, field) == ("setting backends", "default"):  # A new kind of window may come between the old.
                now = [backend for backend in now if backend in was]
            if not _keeps(field, was, now):
                yield f"{name} had {field} {was!r} and now has {now!r}"
    for name in offered:
        owner = name.rpartition("." if "." in name else ": ")[0]
        if name not in promised and owner in promised and offered[name].get("required"):
            yield f"{name} is new and required"


def _keeps(field, was, now):
    if field == "choices" and was:
        return not now or set(was) <= set(now)
    # A hint may always become more cautious: the client then asks its person first.
    return (
        now == was
        or (field, now) in (("readOnlyHint", False), ("openWorldHint", True))
        or (field == "required" and not now)
    )
