"""One line of `meat-proxy status`."""

from typing import Literal, NamedTuple

REINSTALL = "Run `meat-proxy install`."


class Check(NamedTuple):
    name: str
    state: Literal["ok", "note", "fail"]
    detail: str
    fix: str = ""


def passed(name: str, detail: str) -> Check:
    return Check(name, "ok", detail)


def noted(name: str, detail: str, fix: str = "") -> Check:
    """Worth knowing, but nothing is broken."""
    return Check(name, "note", detail, fix)


def failed(name: str, detail: str, fix: str = REINSTALL) -> Check:
    return Check(name, "fail", detail, fix)
