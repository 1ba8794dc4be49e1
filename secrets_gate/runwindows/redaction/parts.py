"""Finds the secret parts of a structured value. Whatever is not known to be harmless counts as secret."""

import base64
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

MAX_DEPTH = 8  # A URL in JSON in base64 in YAML is four deep.
MIN_UNNAMED = 6  # Shorter text is secret only where its name or place says so.
MIN_RANDOM = 8  # From this length, text that does not read as words is taken for a token wherever it stands.
MIN_PIECE = 4  # A shorter piece of a password is not worth hiding on its own.

SECRET_NAME = re.compile(r"pass|pwd|secret|token|key|auth|cred|\bsig|cookie|session|salt|\b(pw|pin|otp|sid|value)\b")
# A name's last word decides, so `token_uri` is harmless and `db_password` is not.
HARMLESS_NAME = re.compile(
    r"\b(host(name)?|server|addr(ess)?|port|user(name)?|uid|login|e?mail|account|(db|file)?name|db|database|catalog"
    r"|source|schema|driver|provider|region|zone|location|project|bucket|namespace|cluster|context|env(ironment)?"
    r"|type|kind|version|(ssl)?mode|method|protocol|scheme|format|output|charset|encoding|timeout|level|scopes?"
    r"|path|file|dir|domain|suffix|machine|registry|endpoint|ur[il]|accept|agent|id|description)$"
)
WORDS = re.compile(r"(?:[\W_]*+(?:(?:[A-Z]?[a-z]{1,15}){1,2}\d{0,4}|[A-Z]{1,15}\d{0,4}|\d{1,5})(?![^\W_]))*+[\W_]*")
NAME = r"[A-Za-z_][\w.-]{0,63}"
QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|\{[^{}"':,]*+\}"""
# name=value, name: value, --name value, and netrc's `password value`.
KEY = (
    rf"""(?<![\w.-])(?:-*["']?({NAME}(?: (?:I[Dd]|Source|Catalog))?)["']?[ \t]*(?:=>?(?!=|$)|:(?=[ \t"']))"""
    rf"|--({NAME})[ \t]|(machine|login|password)[ \t])[ \t]*"
)
FIELD = re.compile(rf"{KEY}(?P<value>(?:{QUOTED})(?=[\s;,&/>}})\]]|$)|.*?(?=[;&,\s]+{KEY}|$))")
LINE_OPENING = re.compile(r"(?:export |set |- +|[{,] *|\$env:|//\S+/:)*")
HEADING = re.compile(rf"-----(BEGIN|END) [A-Z0-9 ]+-----|\[[A-Za-z ._-]+]|{NAME}[:=]|[][{{}},]*")
ELEMENT = re.compile(rf"<({NAME})[^<>]*>([^<>]+)</\1>")
# People leave @, / and # in a password unescaped, so the login reaches to the last @ before the parameters.
URL = re.compile(
    r"(?i)\b(?:[a-z][a-z0-9+.-]{0,30}:){1,4}//(?:(?P<login>(?:(?![?;]\w{3,}=)\S)*)@)?[^\s/?#;]*(?P<rest>\S*)"
)
BARE_LOGIN = re.compile(r"(?:jdbc:\w+:\w+:)?(?P<user>[\w.@+\\-]*)[:/](?P<password>.+)@(?P<host>[\w.:()/-]+(?:\?\S*)?)")
HOST = re.compile(r"\.[a-z]{2}|\d\.\d+\.\d|:\d|localhost|[(/]")
PGPASS = re.compile(r"[\w.*-]+:(?:\d+|\*):[\w*-]+:[\w.*-]+:(.+)")
SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot|apikey) +(\S+)")
NOT_VALUES = ("true", "false", "null", "none", "yes", "no", "|", "|-", ">", ">-")  # The last four open a YAML block.


def secret_parts(value: str) -> set[str]:
    """The value itself, if it has no structure or no part of it stands out."""
    return {part.strip() for part in _parts(value, 0)} - {""} or {value}


def _parts(text: str, depth: int) -> Iterator[str]:
    text = text.strip()
    if depth > MAX_DEPTH:
        yield text
    elif (document := _json(text)) is not None:
        for name, leaf in _leaves(document):
            yield from _field(name, leaf, depth)
    elif len(lines := text.splitlines()) > 1:
        for line in map(str.strip, lines):
            if not HEADING.fullmatch(line):
                yield from (part for part in _parts(line, depth + 1) if part != line or len(line) >= MIN_UNNAMED)
    elif (structure := _structure(text, depth)) is not None:
        yield from structure
    else:
        yield text
        yield from _within(text, depth)


def _structure(line: str, depth: int) -> list[str] | None:
    """The secret parts of a line that has a known form from its start. None for any other line."""
    if url := URL.fullmatch(line):
        return list(_url(url, depth))
    if URL.match(line):  # A password with a space in it, or several URLs.
        return [line, *_within(line, depth), *re.findall(r"//[^:/]*:(.*?)@", line)]
    if scheme := SCHEME.fullmatch(line):
        return list(_parts(scheme[1], depth + 1))
    if entry := PGPASS.fullmatch(line):
        return [entry[1], re.sub(r"\\(.)", r"\1", entry[1])]
    opening = LINE_OPENING.match(line)
    first = FIELD.match(line, opening.end() if opening else 0)
    if (first and _is_name(_name(first))) or ELEMENT.fullmatch(line):
        # It may be all one password, whose start reads as a name by chance.
        may_be_one = first and not depth and not _is_known(_name(first)) and len(line.split()) == 1
        return [line, *_fields(line, depth)] if may_be_one else list(_fields(line, depth))
    if (login := BARE_LOGIN.fullmatch(line)) and WORDS.fullmatch(login["user"]) and HOST.search(login["host"]):
        return [login["password"], *_fields(login["host"], depth)]
    if login and len(login["password"]) > MIN_PIECE:  # It may be a login, or all one password with an @ in it.
        return [line, line[login.start("password") :], login["password"], *_within(line, depth)]
    user, _, password = line.partition(":")
    if len(password) >= MIN_PIECE and re.fullmatch(r"[\w.@+\\-]+", user) and WORDS.fullmatch(user):
        return [password, *_within(password, depth)]
    return None


def _within(text: str, depth: int) -> Iterator[str]:
    """What may be used on its own, in text that is secret as a whole."""
    for url in URL.finditer(text):
        yield from _url(url, depth)
    for field in FIELD.finditer(text):
        if SECRET_NAME.search(_words_of(_name(field))):
            yield _unquoted(field["value"])
    yield from (value for name, value in ELEMENT.findall(text) if SECRET_NAME.search(_words_of(name)))
    yield from re.findall(r"\s[\w.@-]+:(?!//|\d+\b)(\S{4,})", text)  # As in `curl -u user:password`.
    pieces = re.split(r"[\s:|=]", text)
    yield from (piece for piece in pieces if len(piece) >= MIN_UNNAMED and not WORDS.fullmatch(piece))
    with suppress(ValueError):
        decoded = base64.b64decode(text + "=" * (-len(text) % 4), validate=True).decode()
        if len(decoded) >= MIN_UNNAMED and "".join(decoded.split()).isprintable():
            yield from _parts(decoded, depth + 1)


def _url(url: re.Match[str], depth: int) -> Iterator[str]:
    user, _, password = (url["login"] or "").partition(":")
    path = re.split(r"[?#;]", url["rest"])[0]
    for each in (password, *re.findall(r"//[^/:@]*:([^/@]+)@", url[0])):  # A list of servers may repeat the login.
        yield from (each, unquote(each))
    for piece in (user, *path.split("/")):
        yield from _unnamed(unquote(piece))
    for parameter in re.split(r"[?#;&]", url["rest"])[1:]:
        name, named, value = parameter.partition("=")
        yield from _field(name, unquote(value), depth) if named else _unnamed(name)


def _fields(line: str, depth: int) -> Iterator[str]:
    for name, value in ELEMENT.findall(line):
        yield from _field(name, html.unescape(value), depth)
    for field in FIELD.finditer(line):
        name, value = _name(field), field["value"]
        if not _is_name(name):
            yield from _unnamed(field[0])
        yield from _field(name, _unquoted(value), depth)
        if _is_secret(name) and value == _unquoted(value) and not SCHEME.fullmatch(value):
            # Where it ends depends on who reads it: at a separator, or only at the next name.
            yield from (piece for piece in re.split(r"[;&,\s]", value)[:1] if len(piece) >= MIN_PIECE)
    for word in FIELD.sub(" ", ELEMENT.sub(" ", line)).split():
        yield from _unnamed(word)


def _field(name: str, value: str, depth: int) -> Iterator[str]:
    if value.lower() in NOT_VALUES:
        return
    if _is_secret(name):
        yield from _parts(value, depth + 1)
        if "\n" not in value and not URL.fullmatch(value) and not SCHEME.fullmatch(value):
            yield value  # A password may only look as if it had a structure.
    elif HARMLESS_NAME.search(_words_of(name)):
        yield from (part for part in _parts(value, depth + 1) if part != value and not part.isdigit())
        if name.lower().endswith("id"):
            yield from _unnamed(value)
    elif len(value) >= MIN_UNNAMED:
        yield from _parts(value, depth + 1)


def _unnamed(text: str) -> Iterator[str]:
    if len(text) >= MIN_RANDOM and not WORDS.fullmatch(text):
        yield text


def _is_secret(name: str) -> bool:
    words = _words_of(name)
    return bool(SECRET_NAME.search(words)) and not HARMLESS_NAME.search(words)


def _is_name(name: str) -> bool:
    """Tells a field from a random password that happens to hold an equals sign."""
    return _is_known(name) or bool(len(name) > 3 and WORDS.fullmatch(name))


def _is_known(name: str) -> bool:
    words = _words_of(name)
    return bool(SECRET_NAME.search(words) or HARMLESS_NAME.search(words))


def _name(field: re.Match[str]) -> str:
    return field[1] or field[2] or field[3]


def _words_of(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()


def _unquoted(value: str) -> str:
    if not re.fullmatch(QUOTED, value):
        return value.rstrip(";,")
    with suppress(ValueError):
        return str(json.loads(value))
    return value[1:-1].replace("''", "'")


def _json(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False, parse_int=str, parse_float=str) if text.startswith(("{", "[")) else None
    return None


def _leaves(document: object) -> Iterator[tuple[str, str]]:
    """Each text with the name that it stands under. A `value` goes by its neighbour's `name`, or by its parent's."""
    pending = [("", document)]
    while pending:
        name, node = pending.pop()
        if isinstance(node, dict):
            pending += [(str(node.get("name", name)) if key == "value" else key, child) for key, child in node.items()]
        elif isinstance(node, list):
            pending += [(name, child) for child in node]
        elif isinstance(node, str):
            yield name, node
