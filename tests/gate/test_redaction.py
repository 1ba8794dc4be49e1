import base64
import html
import json
import re
import shlex
import subprocess
import urllib.parse
from xml.sax import saxutils

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from secrets_gate.redaction import KEPT_BYTES, Redactor

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
awkward = st.text(st.sampled_from("abcXYZ019 \n\t\\/\"'&<>%+=$`é漢😀") | st.characters(codec="utf-8"), max_size=20)
values = awkward.map(lambda middle: f"Zq7x{middle}w9Kp")

ENCODERS = {
    "raw": lambda value: value,
    "percent": lambda value: urllib.parse.quote(value, safe=""),
    "form": urllib.parse.quote_plus,
    "every byte percent": lambda value: "%" + value.encode().hex("%"),
    "hex": lambda value: value.encode().hex(),
    "spaced hex": lambda value: value.encode().hex(" ").upper(),
    "json": lambda value: json.dumps(value)[1:-1],
    "json in json": lambda value: json.dumps(json.dumps(value)[1:-1])[1:-1],
    "php json": lambda value: json.dumps(value, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    "html": html.escape,
    "xml": saxutils.escape,
    "repr": lambda value: repr(value)[1:-1],
    "bytes repr": lambda value: repr(value.encode())[2:-1],
    "shell": lambda value: shlex.quote(f" {value} ")[2:-2],
    "crlf": lambda value: value.replace("\n", "\r\n"),
}


def shown(value, output, chunk=65536, **how):
    redactor = Redactor(value)
    stream = redactor.capture()
    output = output.encode() if isinstance(output, str) else output
    for start in range(0, len(output), chunk):
        stream.add(output[start : start + chunk])
    return redactor.text(stream, **how)


@quick
@given(values, st.integers(1, 40))
@example("Zq7x\\\n\\\\\"\\ +' w9Kp", 1)
def test_every_common_encoding_is_masked_however_the_output_is_chunked(value, chunk):
    output = "".join(f"{name}: [{encode(value)}]\n" for name, encode in ENCODERS.items())
    assert shown(value, output, chunk) == "".join(f"{name}: [[secret]]\n" for name in ENCODERS)


@quick
@given(values, st.binary(max_size=70), st.binary(max_size=5))
def test_base64_is_masked_at_any_alignment_in_both_alphabets_and_across_line_wraps(value, before, after):
    for encode in (base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes):
        left, _, right = shown(value, encode(before + value.encode() + after)).replace("\n", "").partition("[secret]")
        assert len(left) <= len(before) * 4 / 3 + 1
        assert len(right.rstrip("=")) <= len(after) * 4 / 3 + 2


@quick
@given(values, st.integers(-60, 5), st.sampled_from([0, 300, 60_000]), st.sampled_from(["raw", "hex", "percent"]))
def test_a_value_that_lies_across_a_cut_leaves_no_piece(value, offset, middle, encoding):
    edge, encoded = "." * (KEPT_BYTES + offset), ENCODERS[encoding](value)
    text = shown(value, edge + encoded + "." * middle + encoded + edge)
    assert re.sub(r"\[secret]|\n\[\d+ bytes left out]\n|\.", "", text) == ""


@quick
@given(values, st.text("abc .\n", max_size=200))
def test_output_without_the_value_is_unchanged(value, output):
    assert shown(value, output) == output


@pytest.mark.parametrize(
    "script", ['printf %q "$T"', 'set -x; : "$T"', 'printf %s "$T" | od -An -tx1', 'printf %s "$T" | iconv -t utf-16le']
)
def test_what_real_programs_print_is_masked(script):
    value = "Zq7x p'a\"$s\\é&w9Kp and more"
    output = subprocess.run(
        ["bash", "-c", f"exec 2>&1; {script}"], env={"T": value, "LANG": "C.UTF-8"}, capture_output=True
    )
    assert shown(value, output.stdout).strip("+: '\n") == "[secret]"


def test_one_line_of_a_multi_line_value_is_masked_but_a_short_one_is_not():
    assert shown('{\n  "key": "abcdefgh"\n}', 'bad line: "key": "abcdefgh" }') == "bad line: [secret] }"


def test_overlapping_copies_become_one_mask():
    assert shown("abcabcab", "<abcabcabcab>") == "<[secret]>"


def test_a_value_that_was_half_written_when_the_command_was_killed_is_masked():
    assert shown("hunter2hunter3", "token hunter2hu", cut_short=True) == "token [secret]"


def test_a_value_made_of_backslashes_and_quotes_does_not_stall_the_search():
    value = '\\"' * 200 + "end"
    assert shown(value, json.dumps(value[:-3]) + json.dumps(value)).endswith('""[secret]"')


def test_endless_output_is_kept_only_at_its_ends():
    stream = (redactor := Redactor("hunter2hunter3")).capture()
    for _ in range(2000):
        stream.add(b"x" * 65536)
    stream.add(b" the end hunter2hunter3")
    assert len(stream.data()) == 2 * stream.limit
    assert redactor.text(stream).endswith("x the end [secret]")


def test_binary_output_still_fits_in_a_tool_result():
    assert len(json.dumps(shown("hunter2hunter3", bytes(100_000)))) < 19_000
