"""Editing JSON with comments leaves every other character where it was."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.installing.settings_files.formats import COMMENTED_JSON, table, take_out

parse, render = COMMENTED_JSON
LAYOUTS = [
    "{}\n",
    '{"a":1,"tools":{"b":2}}',
    '{ "a": 1, "tools": { "b": [1, 2] } }\n',
    '// Mine\n{ // on the brace\n\t// about a\n\t"a": "http://x/*y*/", /* "tools": {} */\n\t"z": 1 // last\n}\n// End',
    '{\n    "tools": {\n        // none\n        "b": "café \\" // no comment",\n    },\n}\n',
    "{\n  // Nothing yet\n}\n",
]
values = st.recursive(
    st.none() | st.integers(2, 5) | st.text('a/*",}\n', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "b", "tools", "//"]), inner),
    max_leaves=6,
)


@pytest.mark.parametrize("text", LAYOUTS)
def test_taking_a_setting_out_again_gives_the_same_text(text):
    wanted = parse(text)
    table(wanted, "tools", "shell")["mode"] = "inject"
    table(wanted, "experimental")["steering"] = True
    assert parse(changed := render(text, wanted)) == wanted

    take_out(wanted, "tools", "shell", "mode")
    take_out(wanted, "experimental", "steering")

    assert render(changed, wanted) == text


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from(LAYOUTS), st.dictionaries(st.sampled_from(["a", "z", "tools"]), values))
def test_any_settings_can_be_written_and_the_outer_comments_stay(text, wanted):
    changed = render(text, wanted)
    assert parse(changed) == wanted
    assert all(comment in changed for comment in ("// Mine", "// about a", "// last", "// End") if comment in text)


def test_a_comment_inside_what_is_removed_stays():
    assert render('{\n  "ours": {\n    // Why\n    "x": 1\n  },\n  "a": 1\n}', {"a": 1}) == '{\n  // Why\n  "a": 1\n}'


def test_a_new_file_is_plain_json():
    assert render("", {"a": {"b": True}}) == json.dumps({"a": {"b": True}}, indent=2) + "\n"


def test_a_mistake_is_named_with_its_line():
    with pytest.raises(ValueError, match="line 4 has single quotes"):
        parse("{\n/* it's\nfine */\n'a': 1}")
