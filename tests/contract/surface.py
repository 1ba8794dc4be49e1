"""What the product offers to other programs, read from its code. Import it after `django.setup()`."""

import argparse
import re
from contextlib import suppress
from typing import NamedTuple
from unittest import mock

from django.urls import is_valid_path

from meatproxy_site import asgi, cli
from meatproxy_site.board.extensions import PAGES
from meatproxy_site.cli import overview
from meatproxy_site.mcp import registry
from rooms.core.tools import declared
from rooms.home import config
from secrets_gate.programs import edit

ROUTES = {
    "/mcp": "MCP over Streamable HTTP, with the agents' token.",
    "/healthz": "The server's name and version, as JSON. The only route that is open to all.",
    "/": "The board, for every room.",
    "/rooms/<label>/": "The board, for one room.",
    "/messages/<id>/": "The board, at one message.",
    "/admin/": "Django's admin.",
    "/hooks/claude": "For the installed hook only.",
    "/hooks/claude/rewake": "For the installed hook only.",
    "/hooks/claude/dialog": "For the installed hook only.",
    "/hooks/codex": "For the installed hook only.",
    "/hooks/codex/dialog": "For the installed hook only.",
}


class Argument(NamedTuple):
    """Of a tool or a command."""

    name: str
    type: str
    required: bool
    default: object = None
    choices: tuple = ()
    meaning: str = ""
    # What a flag's help calls its value, such as SECONDS.
    value: str = ""
    # What the spellings of one flag share.
    action: object = None

    @property
    def is_option(self):
        return self.name.startswith("-")


def tools():
    registry.load()
    ordered = sorted(registry.TOOLS, key=lambda name: (config.TOOL_GROUPS.index(declared()[name].group), name))
    return {name: (declared()[name].group, registry.TOOLS[name]) for name in ordered}


def arguments_of(tool):
    """The fields of an object follow it, as `ask.text`."""

    def walk(schema, prefix):
        for name, field in schema.get("properties", {}).items():
            required, choices = name in schema.get("required", ()), tuple(field.get("enum", ()))
            meaning = field.get("description", "")
            default = field.get("default", False if field.get("type") == "boolean" else None)
            yield Argument(prefix + name, _type_of(field), required, default, choices, meaning)
            yield from walk(field, f"{prefix}{name}.")

    return list(walk(tool.parameters, ""))


def _type_of(field):
    if "anyOf" in field:
        return " or ".join(map(_type_of, field["anyOf"]))
    return f"list of {_type_of(field['items'])}" if field["type"] == "array" else field["type"]


def commands():
    verbs = {f"meat-proxy {verb}": parser for verb, parser in overview.parsers().items()}
    return verbs | {"meatproxy-edit": _parser_used_by(edit.main)}


def _parser_used_by(main):
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse:
        with suppress(SystemExit):
            main()
        return parse.call_args.args[0]


def flags_of(parser):
    """One for each spelling. A positional argument is named in capitals. Django's own flags are not ours."""
    for action in parser._actions:
        if action.dest == "help" or action.help == argparse.SUPPRESS:
            continue
        required = action.required if action.option_strings else action.nargs not in ("?", "*")
        default = None if action.nargs == 0 or action.default in ("", []) else action.default
        meaning = (action.help or "") % vars(action)
        plain = default if isinstance(default, int | float | None) else str(default)
        value = (action.metavar or action.dest.upper()) if action.option_strings and action.nargs != 0 else ""
        for name in action.option_strings or [(action.metavar or action.dest).upper()]:
            yield Argument(name, _takes(action), required, plain, tuple(action.choices or ()), meaning, value, action)


def _takes(action):
    if action.nargs == 0:
        return "switch"
    kinds = {"int": "integer", "message_id": "integer", "float": "number", "seconds": "number", "Path": "path"}
    kind = kinds.get(getattr(action.type, "__name__", ""), "string")
    if isinstance(action, argparse._AppendAction):
        return f"{kind}, repeatable"
    return f"list of {kind}" if action.nargs in ("*", "+") else kind


def exit_codes():
    of_edit = {f"meatproxy-edit {code.name.lower()}": code.value for code in edit.Exit}
    return {"meat-proxy interrupted": cli.INTERRUPTED} | of_edit


def settings():
    """Each one's type is what its reader says that it expected."""
    for key, setting in config.SETTINGS.items():
        try:
            setting.read("'nonsense")
            expected = "text"
        except ValueError as error:
            expected = str(error)
        yield Argument(key, expected, False, config.Config._field_defaults[key], (), setting.meaning)


def routes():
    """Those of the promised routes that the server has."""

    def is_served(route):
        address = re.sub("<.*?>", "1", route)
        return is_valid_path(address) or any(pattern and re.match(pattern, address[1:]) for pattern in asgi.HTTP)

    pages = {f"/{name}/": f"The board's {PAGES[name].title} page." for name in sorted(PAGES)}
    return {route: meaning for route, meaning in (ROUTES | pages).items() if is_served(route)}
