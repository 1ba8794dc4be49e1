"""config.toml as people write it."""

import pytest

from rooms.home import config
from rooms.home.refused import Refused
from secrets_gate.windows import editors


def load(home, content, **variables):
    (home / "config.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return config.load({"MEATPROXY_HOME": str(home), **variables})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("// the limit", "a comment must start with #"),
        ("editor = \u201ccode --wait\u201d", "curly quotes"),
        ("editor = code --wait", "text must stand in quotes"),
        ("tools = [talk]", "text must stand in quotes"),
        ('editor = "code', "a quote is not closed"),
        ('tools = ["talk"', "a [ is not closed"),
        (r'editor = "C:\Users\me\ed.exe"', "Use single quotes"),
        ("max_turns: 3", "key = value"),
        ("max_turns =", "no value"),
        ("timeout_s = 10m", "with no unit"),
        ("desktop = True", "lower case"),
        ("export MEATPROXY_PORT=9000", "a variable's name"),
        ("port = 9001", "already set"),
        ("Port = 9001", "sets port twice"),
        ("[server]", "unknown key 'server'"),
        ("max_turns = -1", "a whole number from 0 up"),
        ('editor = "code\u200b --wait"', "U+200B"),
        ('editor = "code \u2014wait"', "plain hyphens"),
        ('editor = "caf\udce9"', "Save the file as UTF-8"),
        ("database_url = postgresql://me:hunter2@db/meat", "text must stand in quotes"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(home, line, cause):
    with pytest.raises(Refused) as refusal:
        load(home, f"# Mine\r\nport = 9000\r\n{line}\r\n".encode(errors="surrogateescape"))
    assert all(part in refusal.value.reason for part in (str(home / "config.toml"), "line 3", cause)), refusal.value
    assert "hunter2" not in refusal.value.reason


def test_a_no_break_space_is_a_space_except_between_a_commands_own_quotes(home):
    assert load(home, 'editor\u00a0=\u00a0"code\u00a0--wait"').editor == ("code", "--wait")
    assert load(home, "", MEATPROXY_EDITOR="code\u202f--wait").editor == ("code", "--wait")
    assert load(home, "editor = \"'my\u00a0editor' -w\"").editor == ("my\u00a0editor", "-w")
    assert editors.command({"EDITOR": "true\u00a0--wait"})[1:] == ["--wait"]


def test_a_broken_link_is_not_taken_for_no_settings(home):
    (home / "config.toml").symlink_to("dotfiles/gone.toml")
    with pytest.raises(Refused, match="a link to none"):
        config.load({"MEATPROXY_HOME": str(home)})
