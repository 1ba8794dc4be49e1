"""Rules for commands that write, move and delete the files that they are given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN, Output
from claims.shell.view import fits
from claims.shell.words import choices

ARCHIVE = f"{UNKNOWN}archive\n"  # Stands for an archive's bytes, and is followed by the names in it.
ONLY_EXPLAINS = "--help --version"
LEAVES_SOME_OUT = "--exclude --extend-exclude --force-exclude --ignore-pattern --ignore-path --skip --include --filter"


@dataclass(frozen=True)
class Writes:
    """Creates or overwrites each operand, like `tee`."""

    valued: str = ""

    def __call__(self, call: Call) -> None:
        call.writes(call.options(self.valued).operands)


@dataclass(frozen=True)
class WritesTo:
    """Writes the file that an option names, like `sort -o`."""

    option: str
    valued: str = ""

    def __call__(self, call: Call) -> None:
        call.writes(word for word in call.options(f"{self.option} {self.valued}").all(self.option) if word != "-")


@dataclass(frozen=True)
class Edits:
    """Rewrites its operands in place when given one of the `when` options, like `sed -i`."""

    when: str
    program: str  # The options that carry the program. Without one of them, it is the first operand.
    valued: str = ""
    attached: str = ""
    runs_code: bool = False

    def __call__(self, call: Call) -> None:
        # An interpreter leaves the options after a script's name to the script.
        options = call.options(
            f"{self.program} {self.valued}", flags=self.when, attached=self.attached, leading=self.runs_code
        )
        if self.runs_code:
            call.may_write_more()
        if options.has(self.when):
            operands = [word for word in options.operands if word]  # BSD's `sed -i ''`
            edit_existing(call, operands if options.has(self.program) else operands[1:])


@dataclass(frozen=True)
class Formats:
    """Rewrites the files of its own languages among its operands and in the folders beneath them."""

    suffixes: str
    when: str = ""  # If given, it only reports unless one of these options is there.
    unless: str = ""
    valued: str = ""
    default: str = ""  # What it formats when given no operand.
    whole: bool = False

    def __call__(self, call: Call) -> None:
        options = call.options(f"{self.valued} {LEAVES_SOME_OUT}", whole=self.whole)
        if options.has(f"{self.unless} {ONLY_EXPLAINS}") or (self.when and not options.has(self.when)):
            return
        call.may_write_more()
        # An unknown word may be `--check`.
        selective = options.has(LEAVES_SOME_OUT) or any(word.startswith(("!", UNKNOWN)) for word in options.operands)
        for word in options.operands or self.default.split():
            path = call.path(word.removesuffix("/..."))  # Go's way to say "and beneath"
            if path is None:
                continue
            if "*" in word:
                files: Iterable[str] = [] if selective else matching(call, path)
            elif call.view.disk.is_folder(path):
                files = [] if selective else (file for file, _ in call.view.claimed_under(path))
            else:
                files = [str(path)] if call.view.disk.exists(path) else []
            call.note("write", (Path(file) for file in files if file.rpartition(".")[2] in self.suffixes.split()))


@dataclass(frozen=True)
class Deletes:
    valued: str = ""
    unless: str = ""
    always_recursive: bool = False

    def __call__(self, call: Call) -> None:
        options = call.options(self.valued, flags="--recursive")
        for word in [] if options.has(f"{self.unless} {ONLY_EXPLAINS}") else options.operands:
            call.takes_away("delete", word, recursive=self.always_recursive or options.has("-r -R --recursive"))


@dataclass(frozen=True)
class Copies:
    """Puts its sources at its last operand, or inside it if that is a folder."""

    valued: str = "--suffix"
    into: str = "-t --target-directory"
    unless: str = "-n --no-clobber"
    moves: bool = False
    # Of a source such as `src/`. None for `cp`, where BSD's says yes and GNU's no, so that both count.
    slash_means_contents: bool | None = False
    replaces_links: bool = False

    def __call__(self, call: Call) -> None:
        options = call.options(f"{self.valued} {self.into}", attached="-S")  # BSD's `-S` takes no suffix.
        if options.has(f"{self.unless} {ONLY_EXPLAINS}"):
            call.may_write_more()
            return
        sources, folder = options.operands, options.last(self.into)
        if folder is None and len(sources) < 2:
            return
        target = sources.pop() if folder is None else folder
        path = call.path(target, follow=not (self.replaces_links and options.has("-h -n --no-dereference")))
        is_folder = path is not None and call.view.disk.is_folder(path) and not call.view.disk.is_link(path)
        is_folder |= bool(folder) or target.endswith("/")
        prunes = any(name.startswith("--del") for name in options.values)  # rsync's
        for source in sources:
            if self.moves or options.has("--remove-source-files"):
                call.takes_away("move", source)
            contents = source.endswith("/.") or (self.slash_means_contents and source.endswith("/"))
            inside = is_folder and not contents and not options.has("-T --no-target-directory")
            self.arrive(call, source, f"{target}/{Path(source).name}" if inside else target, prunes=prunes)
            if inside and self.slash_means_contents is None and source.endswith("/") and call.is_folder(source):
                self.arrive(call, source, target, prunes=False)

    def arrive(self, call: Call, source_word: str, target_word: str, *, prunes: bool) -> None:
        source, target = call.path(source_word), call.path(target_word, follow=not self.replaces_links)
        disk = call.view.disk
        if not (source and target and disk.is_folder(source) and disk.is_folder(target)):
            call.note("write", [target])
            return
        call.may_write_more()
        for claimed in call.view.claimed.parts_of(target):
            call.view.spend()
            if disk.exists(source.joinpath(*claimed.parts[len(target.parts) :])):
                call.note("write", [claimed])
            elif prunes and disk.exists(claimed):
                call.note("delete", [claimed])


def edit_existing(call: Call, words: list[str]) -> None:
    paths = map(call.path, words)
    call.note("write", (path for path in paths if path is None or call.view.disk.exists(path)))


def matching(call: Call, pattern: Path) -> Iterator[str]:
    """The claimed files that fit a quoted glob, which the program expands for itself."""
    for choice in choices(str(pattern), call.view):
        for path, _ in call.view.claimed_under(Path(choice.partition("*")[0] + "_").parent):
            if fits(path, choice.replace("**/", "*")) if "**" in choice else Path(path).match(choice):
                yield path


def touch(call: Call) -> None:
    """Only a new file is a change."""
    options = call.options("-A -d -r -t --date --reference")
    if not options.has("-c --no-create"):
        paths = map(call.path, options.operands)
        call.note("write", (path for path in paths if path is None or not call.view.disk.exists(path)))


def mkdir(call: Call) -> None:
    for path in filter(None, map(call.path, call.options("-m --mode").operands)):
        call.earlier.new_folders |= {path, *path.parents}


def tee(call: Call) -> Output:
    options = call.options()
    call.writes(options.operands)
    for word in [] if options.has("-a --append") else options.operands:
        call.saves(word, call.stdin)
    return call.stdin


def tar(call: Call) -> None:
    """Only an archive that is piped in from `git archive` is known."""
    call.may_write_more()
    dashed = [word if word.startswith("-") else f"-{word}" for word in call.words[:1]]
    options = replace(call, words=[*dashed, *call.words[1:]]).options("-f --file -C --directory")
    spares_some = options.operands or options.has(
        "-k -O --keep-old-files --skip-old-files --strip-components --exclude"
    )
    if options.has("-x --extract") and options.last("-f --file") in (None, "-") and not spares_some:
        listing, folder = call.stdin(), options.last("-C --directory")
        if listing.startswith(ARCHIVE):
            call.inside(folder).writes(listing.splitlines()[1:])


def dd(call: Call) -> None:
    call.writes(word.removeprefix("of=") for word in call.words if word.startswith("of="))


def awk(call: Call) -> None:
    options = call.options("-i --include -f --file -v -F")
    if "inplace" in options.all("-i --include"):
        edit_existing(call, options.operands if options.has("-f --file") else options.operands[1:])
    elif any(">" in word or "system" in word for word in options.operands):
        call.may_write_more()
