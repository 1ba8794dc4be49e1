"""What a script is made of."""

from dataclasses import dataclass, field


@dataclass
class Text:
    text: str
    quoted: bool


@dataclass
class Parameter:
    """`$name`, or `${name%argument}` with its operator."""

    name: str
    quoted: bool
    operator: str = ""
    argument: "Word" = field(default_factory=list)


@dataclass
class Substitution:
    """`$(body)`, or `<(body)`, which stands for a file."""

    body: "Node"
    quoted: bool
    is_file: bool = False


@dataclass
class Computed:
    """Arithmetic and the like. Its value is not worked out, but the commands in it run."""

    inner: "Word"


@dataclass
class Qualifiers:
    """What zsh lets follow a glob, as in `*(.)` for plain files only."""

    letters: str
    quoted: bool = False


Part = Text | Parameter | Substitution | Computed | Qualifiers
Word = list[Part]


@dataclass
class Redirect:
    operator: str
    target: Word  # Of a here-document, its body.
    descriptor: str = ""


@dataclass
class Assignment:
    name: str
    values: list[Word]
    is_array: bool = False
    appends: bool = False


@dataclass
class Simple:
    words: list[Word] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)


@dataclass
class Sequence:
    parts: list["Node"]


@dataclass
class Pipeline:
    parts: list["Node"]


@dataclass
class Chain:
    """Commands joined by `&&` and `||`, each of the rest with the operator before it."""

    first: "Node"
    rest: list[tuple[str, "Node"]]


@dataclass
class Negated:
    body: "Node"


@dataclass
class Subshell:
    body: "Node"


@dataclass
class Redirected:
    body: "Node"
    redirects: list[Redirect]


@dataclass
class If:
    condition: "Node"
    then: "Node"
    otherwise: "Node"


@dataclass
class Case:
    words: list[Word]
    arms: list["Node"]


@dataclass
class Loop:
    """`for name in items`, or `while condition`."""

    body: "Node"
    body_text: str
    name: str = ""
    items: list[Word] = field(default_factory=list)
    condition: "Node | None" = None


@dataclass
class Function:
    name: str
    body: "Node"


Node = Simple | Sequence | Pipeline | Chain | Negated | Subshell | Redirected | If | Case | Loop | Function


def spelling(word: Word) -> str | None:
    """The word without its quotes, if nothing in it is expanded."""
    texts = [part.text for part in word if isinstance(part, Text)]
    return "".join(texts) if len(texts) == len(word) else None
