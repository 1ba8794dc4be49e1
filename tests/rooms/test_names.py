"""No name can pass for the human, for the server or for another member."""

import pytest


@pytest.mark.parametrize(
    "hidden", ["\u034f", "\ufe0f", "\u3164", "\u115f", "\u180b", "\U000e0100", "\U00016fe4", "\u200b", "\u00ad"]
)
@pytest.mark.parametrize("pattern", ["human{}", "hu{}man", "{}", "reviewer{}"])
def test_a_name_with_an_invisible_character_is_refused(site, pattern, hidden):
    assert "contains" in site.agent(pattern.format(hidden)).refused("history")


@pytest.mark.parametrize(
    "name",
    [
        "hum\N{CYRILLIC SMALL LETTER A}n",
        "\N{GREEK CAPITAL LETTER ETA}UMAN",
        "\N{MATHEMATICAL BOLD SMALL H}uman",
        "\N{LATIN LETTER SMALL CAPITAL H}u\N{LATIN LETTER SMALL CAPITAL M}an",
        "human\N{MODIFIER LETTER TRIANGULAR COLON}",
        *("hurnan", "húman", "human.", "_Human_", "h u m a n", "meat_proxy", "Meat Pr0xy"),
    ],
)
def test_a_name_that_reads_as_a_reserved_one_is_refused(site, name):
    assert "is reserved" in site.agent(name).refused("history")


@pytest.mark.parametrize(
    "name", ["cl\N{CYRILLIC SMALL LETTER A}ude", "cIaude", "c1aude", "CLAUD\N{GREEK CAPITAL LETTER EPSILON}"]
)
def test_a_name_that_reads_as_a_members_is_refused_on_joining_and_renaming(site, name):
    site.agent("claude").join()
    assert "would be taken for claude" in site.agent(name).refused("history")
    assert "would be taken for claude" in site.agent("codex").refused("rename", name=name)


def test_names_that_read_differently_share_a_room(site):
    different = [
        "claude",
        "claude-2",
        "rené",
        "rene",
        "humane",
        "human-2",
        "Иван",
        "审查员",
        "समीक्षक",
        "w1",
        "w2",
        "w10",
    ]
    here = [site.agent(name).join() for name in different][-1].call("history")
    assert [name for name in different if f" {name} (" not in here] == []
