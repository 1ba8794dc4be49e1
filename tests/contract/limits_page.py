"""The page of limits: limits_page.txt, with the value of each constant that it names in braces."""

import re
from datetime import timedelta
from pathlib import Path
from pkgutil import resolve_name

SIZES = {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10, "bytes": 1}
SPANS = {"days": 86400, "min": 60, "s": 1}


def text():
    template = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    return re.sub(
        r"\{([\w.]+)\.(\w+)\}",
        lambda found: _with_unit(found[2], resolve_name("{}:{}".format(*found.groups()))),
        template,
    )


def _with_unit(name, value):
    if isinstance(value, timedelta):
        return _in_largest(SPANS, value.total_seconds())
    if name.endswith("_S"):
        return _in_largest(SPANS, value)
    return _in_largest(SIZES, value) if name.endswith(("_BYTES", "_PAYLOAD", "MIB")) else f"{value:,}"


def _in_largest(units, value):
    unit = next((unit for unit, size in units.items() if value % size == 0), [*units][-1])
    return f"{value / units[unit]:,g} {unit}"
