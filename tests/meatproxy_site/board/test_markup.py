"""Formatting keeps every character of a path, a command and a cell."""

import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from meatproxy_site.board import markup
from rooms.models import Message
from rooms.transcripts import exports

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
AS_WRITTEN = [
    "Edit pkg/__main__.py and __init__.py, then _private_ and __all__",
    "rm out/*.a lib/*.so",
    "ls *test* **/a/** src/**/b/**/*.py *.c *.h",
    r"D:\work\.venv\_x \\host\share\*.* C:\ and a\ b",
    "f(*args, **kwargs), g(**more), 2**3**4, a*b*c",
    "cp ~/a~ ~/b~~ c~~d~~",
    "echo '&amp; &lt; &#35;' && curl 'https://example.invalid/?a=1&copy=2&b=_c_'",
    "now=`date`",
    'cp a /tmp/`whoami` log-`date`.txt v`cat n` && echo "`id`"',
    """find . -name "**x**" -o -name '~~y~~'""",
    "x = a / b\n~~~^~\nZeroDivisionError",
    "Title\n~~~~~\nbody",
    "make \\\n    all  \\\n> out.txt",
    ">>> 1 + 1",
    "# apt install jq",
    "## count them with wc #",
    "* * * * * backup",
    "* */2 * * * backup",
    "- old\n- older\n+ new\n- gone",
    "title\n=====",
    "<https://example.invalid/a%20b> [a]: b [](x)",
]


def shown(html):
    """What a reader sees, with the markers that the style sheet draws."""
    return unescape(re.sub("<[^>]*>", "", re.sub('<li data-marker="(.*?)">', r"\1 ", html)))


@pytest.mark.parametrize("text", AS_WRITTEN)
def test_paths_and_commands_are_shown_as_written(text):
    assert shown(markup.render(text)).strip() == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Note:** (**`a_b`**), ~~no~~.", "<strong>Note:</strong> (<strong><code>a_b</code></strong>), <s>no</s>."),
        ("**pkg/__main__.py** is *so* slow", "<strong>pkg/__main__.py</strong> is *<em>so</em>* slow"),
        ("这是**重点**内容", "这是<strong>重点</strong>内容"),
        ("***both***", "<strong>*<em>both</em>*</strong>"),
        ("## Plan", "<h2>Plan</h2>"),
        ("3. a\n3. b", '</li><li data-marker="3.">\n<p>b</p>'),
        ("`a`/`b`, 用`c`", "<code>a</code>/<code>b</code>, 用<code>c</code>"),
        ("~~~sh\nls\n~~~", "<code>ls</code></pre>"),
        ("a|b\n-|-\nit`s|that`s", "<td>it`s</td><td>that`s</td>"),
        ("```sh rm -rf build\nls\n```", '<p class="caption">sh rm -rf build</p>'),
        ('[docs](https://example.invalid "read first")', '>docs</a> "read first"'),
        ("a|b\n-|-:\n`x | y`|z", '<td><code>x | y</code></td><td class="align-right">z</td>'),
        ("a|b\n-|-\nls | wc | counts", '<td colspan="2">ls | wc | counts</td>'),
        ("a|b\n-|-\n`grep 'x\\|y'`|z", "<td><code>grep 'x\\|y'</code></td>"),
        ("a\u202egnp.sh", 'a<bdi class="control">\u202e</bdi>gnp.sh'),
    ],
)
def test_formatting_still_works(text, html):
    assert html.replace("\n", "") in markup.render(text).replace("\n", "")


@pytest.mark.parametrize("around", ["{}", "See {}.", "({})", "<{}>", "**{}**", "'{}',", "见{}。好", "[{}]", "- {}"])
@pytest.mark.parametrize("url", ["https://example.invalid/a_(b)/__c__?d=1&copy=2#e", "http://[::1]:8000/"])
def test_a_bare_url_is_a_link(url, around):
    assert list(map(unescape, re.findall('href="(.*?)"', markup.render(around.format(url))))) == [url]


names = st.sampled_from(["a", "_x", "y_", "__init__", "*", "**", "*.so", "*t*", ".venv", "~", "b~~", "[é]", "&lt;"])
paths = st.builds(str.join, st.sampled_from("/\\"), st.lists(names, min_size=2, max_size=4))
commands = st.lists(paths | st.sampled_from(["-rf", "&&", ">", "*", "*.a", "$_", "\\", "#"]), max_size=5).map(
    lambda words: " ".join(["rm", *words, "x"])
)
places = ["{}", "Run {} now", "- {}", "1. a\n   - {}", "> {}", "## {}", "`{}`", "```{}\n```", "a|b\n-|-\n{} | c"]


@seeded
@given(commands, st.sampled_from([*places, "```bash\n{}\n```", "a|b\n-|-\nc|d| {}", "**Run** {}"]))
def test_any_command_is_whole_in_any_place(command, place):
    assert command in shown(markup.render(place.format(command)))


marks = [*"*_`~|\\[]()<>#-+:!&\"' \n\t", "**", "```", "\n\n", "    ", "\n- ", "\n1. ", "\n-|-\n", "\n> ", "http://h/"]
soup = st.lists(st.sampled_from([*marks, "Q", "Z", "中"]), max_size=40).map("".join)


@seeded
@given(soup)
def test_no_mix_of_marks_hides_a_word_or_a_backslash(text):
    assert re.findall(r"[QZ中_\\]", shown(markup.render(text))) == re.findall(r"[QZ中_\\]", text)


def test_a_list_of_any_depth_keeps_its_items():
    text = "\n".join(f"{'  ' * depth}- item{depth}" for depth in range(40))
    assert shown(markup.render(text)).split() == text.split()


def test_a_table_gets_no_cells_that_nobody_wrote():
    text = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|x|\n" * 1200
    html = markup.render(text)
    assert len(html) < 2 * len(text)
    assert shown(html).count("x") == 1200


def exported(text, sender="lead"):
    """As a viewer that allows HTML shows it."""
    return MarkdownIt("js-default", {"html": True}).render(exports.as_markdown(Message(sender_name=sender, text=text)))


@seeded
@given(soup, soup, st.sampled_from(["<img src=x>", "![a](https://example.invalid/a.png)", "\r<img src=x>"]))
def test_an_export_holds_no_html_and_fetches_nothing(before, after, planted):
    html = exported(before + planted + after, sender="<img src=x>")
    assert "<img" not in html
    assert shown(html).count(planted.strip()) == 1 + ("<img" in planted)


@pytest.mark.parametrize("text", [*AS_WRITTEN[:7], "ls src/**", "**/a/**"])
def test_an_export_keeps_paths_and_commands(text):
    assert text in shown(exported(text))
