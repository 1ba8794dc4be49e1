import base64
import html
import inspect
import json
import quopri
import random
import re
import shlex
import string
import subprocess
import textwrap
import unicodedata
import urllib.parse
from xml.sax import saxutils

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from secrets_gate.runwindows.redaction import KEPT_BYTES, Redactor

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


def test_the_secret_in_one_line_of_a_multi_line_value_is_masked():
    assert shown('{\n  "key": "abcdefgh"\n}', 'bad line: "key": "abcdefgh" }') == 'bad line: "key": "[secret]" }'


def test_overlapping_copies_become_one_mask():
    assert shown("abcabcab", "<abcabcabcab>") == "<[secret]>"


def test_a_value_that_was_half_written_when_the_command_was_killed_is_masked():
    assert shown("hunter2hunter3", "token hunter2hu", cut_short=True) == "token [secret]"


def test_a_value_made_of_backslashes_and_quotes_does_not_stall_the_search():
    value = '\\"' * 120 + "end"
    assert shown(value, f"{json.dumps(value[:-3])} and {json.dumps(value)}").replace('"', "") == "[secret] and [secret]"


def test_endless_output_is_kept_only_at_its_ends():
    stream = (redactor := Redactor("hunter2hunter3")).capture()
    for _ in range(2000):
        stream.add(b"x" * 65536)
    stream.add(b" the end hunter2hunter3")
    assert len(stream.data()) == 2 * stream.limit
    assert redactor.text(stream).endswith("x the end [secret]")


def test_binary_output_still_fits_in_a_tool_result():
    assert len(json.dumps(shown("hunter2hunter3", bytes(100_000)))) < 19_000


PW = "hT4k9Qz2LmX7vB"
BODY = base64.encodebytes(random.Random(1).randbytes(300)).decode()
PEM = f"-----BEGIN PRIVATE KEY-----\n{BODY}-----END PRIVATE KEY-----\n"
ACCOUNT = {"type": "service_account", "private_key": PEM, "token_uri": "https://oauth2.example.com/token"}
BASIC = base64.b64encode(f"deploy:{PW}".encode()).decode()
STRUCTURES = [
    "postgres://deploy:{}@db.example.com:5432/orders?sslmode=require",
    "redis://:{}@db.example.com/0",
    "mongodb+srv://deploy:{}@db.example.com,db2.example.com/orders",
    "https://db.example.com/orders?user=deploy&api_key={}&page=2",
    "jdbc:sqlserver://db.example.com;user=deploy;password={};databaseName=orders",
    "jdbc:oracle:thin:deploy/{}@db.example.com:1521/orders",
    "deploy:{}@tcp(db.example.com:3306)/orders",
    "Server=db.example.com;Database=orders;User Id=deploy;Password={};",
    "Driver={{ODBC Driver 18}};Server=db.example.com;Uid=deploy;Pwd={{{}}}",
    "host=db.example.com port=5432 password={} dbname=orders user=deploy",
    "host=db.example.com password='{}' dbname=orders",
    "db.example.com:5432:orders:deploy:{}",
    "deploy:{}",
    "deploy@db.example.com:{}",
    "machine db.example.com login deploy password {}",
    "--host db.example.com --password {} --user deploy",
    "Authorization: Bearer {}",
    "Host: db.example.com\r\nX-Api-Key: {}\r\nAccept: application/json",
    "Cookie: lang=en; session={}; theme=dark",
    'export DB_HOST=db.example.com\nexport DB_PASSWORD="{}"\nPORT=5432',
    "DB_HOST=db.example.com:5432\nDB_PASS={} # rotated in May",
    "DATABASE_URL=postgres://deploy:{}@db.example.com/orders",
    "[default]\nregion = db.example.com\naws_secret_access_key = {}",
    "orders:\n  host: db.example.com\n  password: {}\n",
    "//db.example.com/:_authToken={}",
    '{{"host": "db.example.com", "port": 5432, "login": {{"user": "deploy", "password": "{}"}}}}',
    '[{{"name": "PASSWORD", "value": "{}"}}, {{"name": "HOST", "value": "db.example.com"}}]',
    '{{"url": "amqp://deploy:{}@db.example.com/orders"}}',
    "{{'host': 'db.example.com', 'password': '{}'}}",
    "<server>\n<username>deploy</username>\n<password>{}</password>\n</server>",
]
HARMLESS = "deploy cannot reach db.example.com, port 5432, for orders: the password or Bearer token (application/json)"


@pytest.mark.parametrize("password", [PW, "swordfish", "s3cr!t"])
@pytest.mark.parametrize("structure", STRUCTURES)
def test_the_secret_part_of_a_structured_value_is_masked_alone_and_the_rest_stays_readable(structure, password):
    value = structure.format(password)
    assert shown(value, f"{HARMLESS} <{password}>") == f"{HARMLESS} <[secret]>"
    assert shown(value, value.strip()) == "[secret]"


@pytest.mark.parametrize(
    ("value", "part"),
    [
        ("postgres://app:p%40ss%2Fw@db.example.com/app", "p@ss/w"),
        ("postgres://app:p@s/s#w@db.example.com/app", "p@s/s#w"),
        ("postgres://app:pw@db.example.com/app", "pw"),
        ("postgres://app:s3cr3t@db.example.com/app?application_name=me@home", "s3cr3t"),
        ("amqp://a:first1@one,amqp://b:second2@two", "first1"),
        ("app:sunshine@db", "sunshine"),
        ("app:sunshine@db", "sunshine@db"),
        ("scott/tiger@orcl", "tiger"),
        ("sam@example.org\nhunter2", "hunter2"),
        ("password: |\n  hunter2\nuser: bob", "hunter2"),
        ("curl -u bob:hunter2 api.internal", "hunter2"),
        ("Cookie: sid=abc123xyz; theme=dark", "abc123xyz"),
        ('<add key="DbPassword" value="hunter2" />', "hunter2"),
        ("postgres://app:a b1@host/app", "a b1"),
        ("jdbc:sqlserver://db.example.com;password=p@ss1;user=app", "p@ss1"),
        (f"https://{PW}@db.example.com/app.git", PW),
        (f"https://db.example.com/services/T01/{PW}", PW),
        (f"Authorization: Basic {BASIC}", PW),
        (json.dumps({"auths": {"db.example.com": {"auth": BASIC}}}), PW),
        (json.dumps({"pin": 4821, "password": 'a"é\\b'}), 'a"é\\b'),
        (json.dumps({"pin": 4821}), "4821"),
        (json.dumps({"host": "db.example.com", "unheard_of": PW}), PW),
        (json.dumps(ACCOUNT), BODY.split()[2]),
        (PEM, BODY.split()[1][5:30]),
        ("USER=deploy\nPASSWORD=two words;x", "two words;x"),
        (f"AKIAIOSFODNN7EXAMPLE:{PW}", PW),
        (f"role_id=orders secret_id={PW}", PW),
    ],
)
def test_a_part_is_masked_as_the_program_that_parsed_it_prints_it(value, part):
    harmless = "db.example.com pwd service_account https://oauth2.example.com/token -----BEGIN PRIVATE KEY-----"
    assert shown(value, f"{harmless} <{part}>") == f"{harmless} <[secret]>"


def test_a_structured_value_that_is_cut_inside_its_secret_shows_none_of_it():
    value = f"postgres://app:{PW}@db.example.com/app"
    assert {shown(value, f"{value[:size]}...") for size in range(16, 30)} == {"postgres://app:[secret]..."}


@pytest.mark.parametrize("size", range(16, 61))
def test_any_long_run_of_a_random_password_is_masked_whatever_it_looks_like(size):
    value = "".join(random.Random(size).choices(string.ascii_letters + string.digits + "=:;@/&#-_+!", k=size))
    for start in range(size - 12):
        assert value[start + 2 : start + 10] not in shown(value, f"<{value[start : start + 12]}>")


@pytest.mark.parametrize("value", ["tmliDhjo=ALPcIjih67k86YlHL8", "EswbJi6-=V@et@l!3FSkecxA0", "iQk-cfJnep=F7e9Bl"])
def test_a_random_password_that_has_the_shape_of_a_field_is_secret_throughout(value):
    assert shown(value, f"<{value[:12]}>") == shown(value, f"<{value.partition('=')[2]}>") == "<[secret]>"


def test_a_random_password_that_has_the_shape_of_a_login_is_secret_throughout():
    assert shown("93EsLD5wIQ/Ku3Ts/+7@w1@XIhFS/", "<D5wIQ/Ku3Ts/>") == "<[secret]>"


def twice(encode):
    return lambda value: encode(encode(value))


MANGLERS = {
    "cut short": lambda value: value[:-3],
    "its end": lambda value: value[3:],
    "wrapped": lambda value: "\r\n  | ".join(textwrap.wrap(value, 5)),
    "coloured": lambda value: f"{value[:5]}\x1b[1;31m{value[5:9]}\x1b[0m{value[9:]}",
    "spaced": " ".join,
    "reversed": lambda value: value[::-1],
    "upper case": str.upper,
    "percent twice": twice(urllib.parse.quote_plus),
    "html twice": twice(html.escape),
    "percent of json": lambda value: urllib.parse.quote(json.dumps(value)[1:-1]),
    "quoted-printable": lambda value: quopri.encodestring(("." * 70 + value).encode()),
    "base64 twice": lambda value: twice(base64.b64encode)(value.encode()),
    "base64 cut short": lambda value: base64.b64encode(value.encode())[:-4],
    "base64 of utf-16": lambda value: base64.b64encode(value.encode("utf-16-le")),
    "base32": lambda value: base64.b32encode(value.encode()),
    "list of bytes": lambda value: str(list(value.encode())),
    "c array": lambda value: ", ".join(f"0x{byte:02X}" for byte in value.encode()),
    "decomposed": lambda value: unicodedata.normalize("NFD", value),
    "hex cut short": lambda value: value.encode().hex()[:-4],
    **{
        charset: lambda value, charset=charset: value.encode(charset, "replace")
        for charset in ("utf-16-be", "utf-16-le", "utf-32-be", "cp850", "cp1252", "mac-roman", "utf-7")
    },
}


@pytest.mark.parametrize("value", ["ghp_R8d2Kq7ZxW1mN5vT9bYc3LfH6s", "Tr0ub&d0r/ä+9 ß!x?Qé7", "pässwörtchen-42"])
@pytest.mark.parametrize("mangler", MANGLERS)
def test_a_mangled_value_leaves_next_to_nothing(mangler, value):
    left = shown(value, MANGLERS[mangler](value))
    assert "[secret]" in left
    assert len(re.sub(r"\[secret]|[\W_]", "", left)) <= 4, left


@pytest.mark.parametrize(
    ("value", "charset"),
    [
        ("пароль", "cp866"),
        ("пароль", "koi8-r"),
        ("合言葉", "shift_jis"),
        ("né1", "cp850"),
        ("รหัส", "cp874"),
        ("κλειδί", "cp737"),
    ],
)
def test_a_short_value_is_masked_in_any_character_set(value, charset):
    assert shown(value, f"<{value}>".encode(charset)) == "<[secret]>"


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        ("hunter2-sécret", b"hunter2-s\xe9cret"),
        ("pä5wö", b"p?5w?"),
        ("pä5wö", b"p??5w??"),
        ("pä5wö", b"pa5wo"),
        ("pä5wö", "p\ufffd5w\ufffd"),
        ("pä5wö", "pÃ¤5wÃ¶"),
        ("pä5wö", "p├ñ5w├╢"),
        ("Zażółć7", b"Zaz\xf3lc7"),
        ("Zażółć7", b"Za?\xa2??7"),
        ("søß9x", b"soss9x"),
        ("k9\u2019x\u2013", b"k9'x-"),
        ("密码密码ab12", b"????ab12"),
        ("k9😀x", b"k9??x"),
        ("ak9éx", b"ak9x"),
        ("se\u0301c7", b"s\xe9c7"),
    ],
)
def test_a_value_is_masked_when_a_code_page_has_changed_some_of_its_letters(value, printed):
    assert shown(value, printed) == "[secret]"


GARBLERS = {
    "Python's stderr": lambda value, page: value.encode(page, "backslashreplace"),
    "xml": lambda value, page: value.encode(page, "xmlcharrefreplace"),
    "bytes repr": lambda value, page: repr(value.encode(page, "replace"))[2:-1],
    "percent": lambda value, page: urllib.parse.quote(value.encode(page, "replace")),
    "read in another page": lambda value, page: value.encode(page, "replace").decode("cp1250", "replace"),
    "utf-8 read in it": lambda value, page: value.encode().decode(page, "replace"),
    "that in json": lambda value, page: json.dumps(value.encode().decode(page, "replace"))[1:-1],
    "surrogates": lambda value, page: ascii(value.encode().decode("ascii", "surrogateescape"))[1:-1],
}


@pytest.mark.parametrize("value", ["pä5wö", "Zażółć7", 'søß"9x?', "k9😀x", "密码Ab3x"])
@pytest.mark.parametrize("garbler", GARBLERS)
def test_a_value_is_masked_whatever_has_become_of_its_letters_beyond_ascii(garbler, value):
    assert {shown(value, GARBLERS[garbler](value, page)) for page in ("cp1252", "cp437", "cp850")} == {"[secret]"}


@pytest.mark.parametrize("value", ["合言葉é", "密码Ab3x"])
@pytest.mark.parametrize("garbler", ["Python's stderr", "xml", "utf-8 read in it", "surrogates"])
def test_a_value_is_masked_when_a_page_of_two_byte_letters_has_garbled_it(garbler, value):
    assert shown(value, GARBLERS[garbler](value, "cp932")) == "[secret]"


def test_a_login_in_latin_1_is_masked_in_its_header():
    assert shown("pä5wö!", b"Basic " + base64.b64encode("me:pä5wö!".encode("latin-1"))) == "Basic bWU6[secret]"


def test_the_letters_next_to_an_intact_value_are_kept():
    assert shown("äb5wö", "«äb5wö»?") == "«[secret]»?"
    assert shown("hunter2hunter3é", "hunter2hunter3é\n25 x") == "[secret]\n25 x"


def test_what_a_code_page_leaves_of_a_value_is_not_masked_if_it_says_nothing():
    assert shown("合言葉1", "??? 1 ???1") == "??? 1 ???1"


@pytest.mark.parametrize(
    "value", ["Password123!", "github_pat_11AB7Kq2ZxW1mN5vT9bY", "my-production-Xk29fj3", PEM, json.dumps(ACCOUNT)]
)
def test_ordinary_text_is_not_masked_for_sharing_a_word_with_the_value(value):
    text = "Password for production: a github_pat_ token or a private key.\n" + inspect.getsource(shlex)
    assert shown(value, text) == text


def test_a_long_value_that_lies_across_a_cut_leaves_no_piece():
    value = BODY.replace("\n", "") * 30
    edge = "." * (KEPT_BYTES - 3)
    text = shown(value, edge + value.encode().hex(" ") + edge)
    assert re.sub(r"\[secret]|\n\[\d+ bytes left out]\n|\.", "", text) == ""


@pytest.mark.parametrize("cut", range(3, 12))
def test_both_pieces_are_masked_where_a_log_wraps_the_value(cut):
    log = "12:00:01 web | token {}\n12:00:01 web | {} refused"
    assert shown(PW, log.format(PW[:cut], PW[cut:])) == log.format("[secret]", "[secret]")


@pytest.mark.parametrize("width", [6, 7, 9])
def test_every_piece_is_masked_in_a_narrow_column_of_a_table(width):
    value = "Zk39xQ7mLw02RtYr8GnC4dHs6JfA1eUoP5iG8ahZ"
    rows = [f"| web | {piece} | valid |" for piece in textwrap.wrap(value, width)]
    assert set(shown(value, "\n".join(rows)).split("\n")) == {"| web | [secret] | valid |"}
