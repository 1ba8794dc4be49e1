"""The reference pages. They use none of argparse's own layout, which differs between Pythons."""

import json
import re
import textwrap
from collections import Counter
from inspect import cleandoc
from itertools import groupby

from bridge.clients import registry
from meatproxy_site import cli
from rooms.home import config, credentials
from tests.contract import clients_page, limits_page, meanings, surface

GENERATED = "<!-- Written by `make docs` from the code. Change the code, or tests/contract/pages.py. -->"

# Each group's page, and its tools in the order in which an agent meets them.
GROUPS = {
    "talk": ("[Talking](talking.md) and [claims](claims.md)", "send wait history claim release"),
    "team": (
        "[Tasks and reports](tasks.md)",
        "who task_add task_update tasks session_update session_ask message_ack message_status rename launch",
    ),
    "human": ("[Secrets, sudo and drafts](secrets.md)", "run_with_secret run_with_sudo ask_user ask_user_async"),
    "chats": ("[Reading and steering](steering.md)", "list_projects list_chats read_chat send_message wait_reply"),
}
TOOLS = """
The server offers these tools at `/mcp`, and through `meat-proxy mcp` on stdio. The `tools` [setting](configuration.md)
picks the groups. Each description below is the one that a model reads.

- A refusal is an error result that starts with `Refused:`, and says what to do next.
- An argument that is null counts as left out. An unknown one is refused.
- `me` is your name in the room, and `room` the repository's absolute path or a short name. Both are strings, which a
  known chat or the shim [may leave out](talking.md#names).

[Delivery](delivery.md) says what `send` and `wait` promise, and [limits](limits.md) how much fits.
"""
# What a command is for, and the verbs in the order in which a person needs them.
PURPOSES = {
    "Set up and run": "demo install status open serve uninstall config review",
    "Talk and claim in a [shell](scripting.md)": "send wait history claim release restore who report ask ack receipt",
    "Act [as the human](needs.md)": "needs answer dismiss say continue pause resume free pin pins unpin watch alerts",
    "Oversee the agents": "sessions discover retire tasks task changes launch attach",
    "Look after the server": "compact recover move machines",
    "Started by a client or the server": "mcp hook runwindows runbridge rundesktop",
}
# A flag that this many commands have, in the same words, is explained once.
SHARED_BY = 5
COMMANDS = f"""
With no verb, `meat-proxy` shows [what needs you](needs.md) and what is new.
Every verb takes `--help`, which gives an example, and `meat-proxy --version` prints the version. A refusal is printed
on stderr and starts with `Refused:`. Many commands share these flags:

{{shared}}

| Exit code | Meaning, unless the command says otherwise |
|---|---|
| 0 | Done |
| 1 | Refused, or the server did not answer |
| 2 | There is no such verb, or its arguments are wrong |
| {cli.INTERRUPTED} | Interrupted with Ctrl+C |
"""
ASKPASS = """
The password window for `sudo -A`: set `SUDO_ASKPASS` to its path. Only sudo may start it, and its arguments are sudo's
prompt. It exits 0 with the password on stdout, or 1 without.
"""
CONFIGURATION = """
Settings go in `config.toml` in the home, which is `~/.meat-proxy` unless `MEATPROXY_HOME` names another folder.

```toml
max_turns = 20
tools = ["talk", "team"]
editor = "code --wait"
```

A variable `MEATPROXY_<KEY>`, such as `MEATPROXY_MAX_TURNS=20`, wins over the file. There a list is words separated by
commas, and a command is a JSON list or a shell-quoted line. An unknown key in the file, or a bad value, is refused,
naming the line.

The server reads its settings once. After a change, run `meat-proxy install` again, or restart your own `serve`.
"""
HOME = f"""
Only you can read the home. Stop the server before you copy it.

| File | Holds |
|---|---|
| `config.toml` | Your settings |
| `meat-proxy.db` | Everything else that is stored. [Delivery](delivery.md#what-is-kept) says for how long |
| `meat-proxy.db.before-*.bak` | The database as it was before an [upgrade](delivery.md#upgrades) |
| `meat-proxy.db.damaged-*`, `.deleted-*.bak` | What was kept after a [fault](delivery.md#faults) |
| `archive/` | What `meat-proxy compact` moved out of it |
| `copies/` | [Kept copies](claims.md#kept-copies) of claimed files |
| `{credentials.AGENT_TOKEN}` | The agents' credential |
| `{credentials.HUMAN_TOKEN}`, `{credentials.SECRET_KEY}` | Your own credentials. Never give them to a client |
| `last-look.json` | Where a bare `meat-proxy` left off |
| `server.log`, `workers.log` | The logs of the server, and of `runwindows`, `runbridge` and `rundesktop` |
| `start.log` | Why a server that was started in the background did not come up |
"""


def tools():
    index, blocks = [], []
    for group in config.TOOL_GROUPS:
        guide, order = GROUPS[group]
        own = {name: tool for name, (its, tool) in surface.tools().items() if its == group}
        names = dict.fromkeys([*order.split(), *own])
        index.append((f"`{group}`", ", ".join(map(_link, names)), guide))
        blocks.append(f"## The `{group}` group")
        for name in names:
            arguments = surface.arguments_of(own[name])
            shared = [each for each in arguments if each.name in ("me", "room") and _is_usual(name, each)]
            rows = [_tool_row(name, each) for each in arguments if each not in shared]
            table = _table(("Argument", "Takes", "Default", "Meaning"), rows)
            blocks += [f"### `{name}`", _prose(own[name].description), table]
            blocks += [f"It takes {' and '.join(f'`{each.name}`' for each in shared)}."] * bool(shared)
    return _page("Tools", TOOLS, _table(("Group", "Tools", "See"), index), *blocks)


def commands():
    parsers = surface.commands()
    groups = {purpose: [f"meat-proxy {verb}" for verb in verbs.split()] for purpose, verbs in PURPOSES.items()}
    grouped = [name for names in groups.values() for name in names]
    unplaced = {name for name in parsers if name.startswith("meat-proxy ")} ^ set(grouped)
    assert not unplaced, f"PURPOSES in tests/contract/pages.py is wrong about {unplaced}."
    groups["Programs of their own"] = [*(name for name in parsers if name not in grouped), "meatproxy-askpass"]
    index = _table(("To", "Use"), [(purpose, ", ".join(map(_link, names))) for purpose, names in groups.items()])
    uses = Counter(_flag_row(name, same) for name, parser in parsers.items() for same in _spellings(parser))
    shared = [row for row, count in uses.items() if count >= SHARED_BY]
    blocks = [block for name in dict.fromkeys([*grouped, *parsers]) for block in _command(name, parsers[name], shared)]
    introduction = COMMANDS.format(shared=_table(("Flag", "Meaning"), shared))
    return _page("Commands", index, introduction, *blocks, "## `meatproxy-askpass`", ASKPASS)


def limits():
    return _page("Limits", limits_page.text())


def with_capabilities(page):
    """The page, with its first table written again."""
    return re.sub(r"(?m)(^\|.*\n)+", lambda _: _table(*clients_page.table()) + "\n", page, count=1)


def with_client_versions(page):
    for client in registry.CLIENTS.values():
        page, rows = re.subn(rf"(?m)^\| {client.title} \|.*?\|", f"| {client.title} | {client.tested_version} |", page)
        assert rows == 1, f"docs/supported.md needs one row for {client.title}."
    return page


def configuration():
    rows = [(f"`{each.name}`", _shown(each.default), each.meaning, each.type) for each in surface.settings()]
    routes = [(f"`{route}`", meaning) for route, meaning in surface.routes().items()]
    return _page(
        "Configuration",
        CONFIGURATION,
        "## Settings",
        _table(("Key", "Default", "Meaning", "Takes"), rows),
        "## The home",
        HOME,
        "## Routes",
        _table(("Route", "Serves"), routes),
        "Every other route, `/api/` included, is private and may change.",
    )


def _spellings(parser):
    """Each flag with its other spellings, which come right after it. What is required comes first."""
    spellings = [list(same) for _, same in groupby(surface.flags_of(parser), lambda flag: flag.action)]
    return sorted(spellings, key=lambda same: (same[0].is_option, not same[0].required))


def _command(name, parser, shared):
    flags = [(same[0], _flag_row(name, same)) for same in _spellings(parser)]
    options = [_in_usage(flag) for flag, row in flags if flag.is_option and (flag.required or row in shared)]
    positional = [_in_usage(flag) for flag, _ in flags if not flag.is_option]
    rest = ["[OPTIONS]"] * (len(options + positional) < len(flags))
    usage = f"`{' '.join([name, *options, *rest, *positional])}`" if options or positional else ""
    table = _table(("Argument", "Meaning"), [row for _, row in flags if row not in shared])
    return f"## `{name}`", _prose(parser.description), usage, table, _epilog(parser.epilog or "")


def _in_usage(flag):
    return _spelt(flag) if flag.required else f"[{_spelt(flag)}]"


def _spelt(flag):
    return " ".join(filter(None, (flag.name, flag.value))) + "..." * flag.type.startswith("list")


def _flag_row(command, spellings):
    flag = spellings[0]
    meaning = meanings.of(command, flag)
    if _shown(flag.default) and "default" not in meaning:
        meaning += f" (default: {flag.default})"
    if not all(str(choice) in meaning for choice in flag.choices):
        meaning += ". One of " + ", ".join(f"`{choice}`" for choice in flag.choices)
    if "repeatable" in flag.type and "repeatable" not in meaning:
        meaning += " (repeatable)"
    return ", ".join(f"`{_spelt(each)}`" for each in spellings), _sentence(meaning)


def _is_usual(tool, argument):
    return not argument.required and meanings.of(tool, argument) == meanings.MEANINGS[argument.name]


def _tool_row(tool, argument):
    default = "required" if argument.required else _shown(argument.default)
    return f"`{argument.name}`", _takes(argument), default, meanings.of(tool, argument)


def _takes(argument):
    choices = ", ".join(f"`{choice}`" for choice in argument.choices)
    return argument.type.replace("string", choices or "string")


def _sentence(words):
    """A list of values keeps its case."""
    return words if re.match(r"\w+( \(the default\))?, ", words) else words[:1].upper() + words[1:]


def _link(name):
    return f"[`{name.removeprefix('meat-proxy ')}`](#{name.replace(' ', '-')})"


def _page(title, *blocks):
    return "\n\n".join(block.strip() for block in (f"# {title}", GENERATED, *blocks) if block) + "\n"


def _prose(text):
    paragraphs = cleandoc(text).split("\n\n")
    return "\n\n".join(textwrap.fill(" ".join(each.split()), 120, break_on_hyphens=False) for each in paragraphs)


def _epilog(text):
    words = text.partition("example:\n")[0].strip()
    return words and f"{_sentence(words)}."


def _shown(default):
    return "" if default in (None, "", (), {}) else f"`{json.dumps(default)}`"


def _table(head, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| " + " | ".join(head) + " |", "|---" * len(head) + "|", *lines]) if lines else ""
