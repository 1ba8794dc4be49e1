"""The three reference pages. They use none of argparse's own layout, which differs between Pythons."""

import json
import textwrap
from inspect import cleandoc

from meatproxy_site import cli
from rooms import limits
from rooms.home import config
from tests.contract import meanings, surface

GENERATED = "<!-- Written by `make docs` from the code. Change the code, or tests/contract/pages.py. -->"

TOOLS = f"""
The server offers these tools at `/mcp`. The `tools` [setting](configuration.md) picks the groups.

A refusal is an error result that starts with `Refused:`. An argument that is null counts as left out, and an unknown
one is refused. A result holds at most {limits.RESULT_BYTES:,} bytes and {limits.PAGE} rows, and mail that does not fit
stays queued. [Delivery](delivery.md) says what `send` and `wait` promise.
"""
COMMANDS = f"""
Every verb takes `--help`. A refusal is printed on stderr and starts with `Refused:`.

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
A setting is `MEATPROXY_<KEY>` in the environment, over `key` in `config.toml` in the home, over its default. In the
environment, a list is words separated by commas, and a command is a JSON list or a shell-quoted line. A program reads
its settings once, so restart the server after a change.

`MEATPROXY_HOME` (default `~/.meat-proxy`) names the home, and can only be set in the environment.
"""


def tools():
    blocks = []
    for group in config.TOOL_GROUPS:
        blocks.append(f"## The `{group}` group")
        for name, tool in ((name, tool) for name, (own, tool) in surface.tools().items() if own == group):
            explained = [each._replace(meaning=meanings.of(name, each)) for each in surface.arguments_of(tool)]
            blocks += [f"### `{name}`", _prose(tool.description), _arguments(explained)]
    return _page("Tools", TOOLS, *blocks)


def commands():
    blocks = []
    for name, parser in surface.commands().items():
        flags = list(surface.flags_of(parser))
        positional = [flag for flag in flags if not flag.name.startswith("-")]
        usage = " ".join([name, *(flag.name if flag.required else f"[{flag.name}]" for flag in positional)])
        blocks += [f"## `{usage}`", _prose(parser.description), _arguments(flags), _epilog(parser.epilog or "")]
    return _page("Commands", COMMANDS, *blocks, "## `meatproxy-askpass`", ASKPASS)


def configuration():
    rows = [(f"`{each.name}`", each.type, _shown(each.default), each.meaning) for each in surface.settings()]
    routes = [(f"`{route}`", meaning) for route, meaning in surface.routes().items()]
    return _page(
        "Configuration",
        CONFIGURATION,
        _table(("Key", "Takes", "Default", "Meaning"), rows),
        "## Routes",
        _table(("Route", "Serves"), routes),
        "Every other route, `/api/` included, is private and may change.",
    )


def _page(title, *blocks):
    return "\n\n".join(block.strip() for block in (f"# {title}", GENERATED, *blocks) if block) + "\n"


def _prose(text):
    paragraphs = cleandoc(text).split("\n\n")
    return "\n\n".join(textwrap.fill(" ".join(each.split()), 120, break_on_hyphens=False) for each in paragraphs)


def _epilog(text):
    words, _, example = text.partition("example:\n")
    said = f"{words[:1].upper()}{words[1:].strip()}.\n\n" if words.strip() else ""
    return said + (f"```sh\n{textwrap.dedent(example).strip()}\n```" if example else "")


def _arguments(arguments):
    return _table(("Argument", "Takes", "Default", "Meaning"), map(_row, arguments)) if arguments else ""


def _row(argument):
    name = " ".join(filter(None, (argument.name, argument.value)))
    choices = " or ".join(f"`{choice}`" for choice in argument.choices)
    takes = argument.type.replace("string", choices or "string")
    return f"`{name}`", takes, "required" if argument.required else _shown(argument.default), argument.meaning


def _shown(default):
    return "" if default in (None, "", (), {}) else f"`{json.dumps(default)}`"


def _table(head, rows):
    lines = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)
    return "\n".join(["| " + " | ".join(head) + " |", "|---" * len(head) + "|", *lines])
