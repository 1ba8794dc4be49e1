"""Rules for commands that write, move and delete the files that they are given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.view import fits
from claims.shell.words import choices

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
        options = call.options(f"{self.program} {self.valued}", attached=self.attached, leading=self.runs_code)
        if self.runs_code:
            call.shrug()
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
        call.shrug()
        # An unknown word may be `--check`.
        selective = options.has(LEAVES_SOME_OUT) or any(word.startswith(("!", UNKNOWN)) for word in options.operands)
        for word in options.operands or self.default.split():
            path = call.path(word.removesuffix("/..."))  # Go's way to say "and beneath"
            if path is None:
                continue
            if "*" in word:
                files = [] if selective else list(matching(call, path))
            elif call.view.disk.is_folder(path):
                files = [] if selective else list(call.view.claimed_under(path))
            else:
                files = [path] if call.view.disk.exists(path) else []
            call.note("write", (file for file in files if file.suffix[1:] in self.suffixes.split()))


@dataclass(frozen=True)
class Deletes:
    valued: str = ""

    def __call__(self, call: Call) -> None:
        options = call.options(self.valued)
        for word in options.operands:
            call.takes_away("delete", word, recursive=options.has("-r -R --recursive"))


@dataclass(frozen=True)
class Copies:
    """Puts its sources at its last operand, or inside it if that is a folder."""

    valued: str = "-S --suffix"
    into: str = "-t --target-directory"
    unless: str = "-n --no-clobber"
    moves: bool = False
    slash_means_contents: bool = False
    replaces_links: bool = False

    def __call__(self, call: Call) -> None:
        options = call.options(f"{self.valued} {self.into}")
        if options.has(f"{self.unless} {ONLY_EXPLAINS}"):
            call.shrug()
            return
        sources, folder = options.operands, options.last(self.into)
        if folder is None and len(sources) < 2:
            return
        target = sources.pop() if folder is None else folder
        path = call.path(target)
        is_folder = bool(folder) or target.endswith("/") or (path is not None and call.view.disk.is_folder(path))
        for source in sources:
            if self.moves:
                call.takes_away("move", source)
            contents = source.endswith("/.") or (self.slash_means_contents and source.endswith("/"))
            inside = is_folder and not contents and not options.has("-T --no-target-directory")
            self.arrive(call, source, f"{target}/{Path(source).name}" if inside else target)

    def arrive(self, call: Call, source_word: str, target_word: str) -> None:
        source, target = call.path(source_word), call.path(target_word, follow=not self.replaces_links)
        disk = call.view.disk
        if not (source and target and disk.is_folder(source) and disk.is_folder(target)):
            call.note("write", [target])
            return
        call.shrug()
        for claimed in call.view.claimed:
            overlap = target if target.is_relative_to(claimed) else claimed
            if overlap.is_relative_to(target) and disk.exists(source / overlap.relative_to(target)):
                call.note("write", [overlap])


def edit_existing(call: Call, words: list[str]) -> None:
    paths = map(call.path, words)
    call.note("write", (path for path in paths if path is None or call.view.disk.exists(path)))


def matching(call: Call, pattern: Path) -> Iterator[Path]:
    """The claimed files that fit a quoted glob, which the program expands for itself."""
    for choice in choices(str(pattern), call.view):
        for path in call.view.claimed_under(Path(choice.partition("*")[0] + "_").parent):
            if fits(str(path), choice.replace("**/", "*")) if "**" in choice else path.match(choice):
                yield path


def touch(call: Call) -> None:
    """Only a new file is a change."""
    options = call.options("-d -r -t --date --reference")
    if not options.has("-c --no-create"):
        paths = map(call.path, options.operands)
        call.note("write", (path for path in paths if path is None or not call.view.disk.exists(path)))


def dd(call: Call) -> None:
    call.writes(word.removeprefix("of=") for word in call.words if word.startswith("of="))


def awk(call: Call) -> None:
    options = call.options("-i --include -f --file -v -F")
    if "inplace" in options.all("-i --include"):
        edit_existing(call, options.operands if options.has("-f --file") else options.operands[1:])
    elif any(">" in word or "system" in word for word in options.operands):
        call.shrug()


def patch(call: Call) -> None:
    options = call.options("-p --strip -i --input -d --directory -o --output -r -F -B -z")
    if options.has("--dry-run -C --check -o --output"):
        call.writes(options.all("-o --output"))
    elif options.operands:
        call.writes(options.operands[:1])
    else:
        call = call.inside(options.last("-d --directory"))
        apply_diffs(call, options.all("-i --input"), options.last("-p --strip"))


def apply_diffs(call: Call, files: list[str], strip: str | None) -> None:
    """Note the files that unified diffs change. They are read from `files`, or else from the input."""
    call.shrug()
    paths = [call.path(word) for word in files if word != "-"]
    # A patch that this same command writes first is not on the disk yet, or is there in an older form.
    if any(change.path in paths for change in call.effects.changes):
        return
    diff = "\n".join(call.view.disk.text(path) for path in paths if path) if paths else call.stdin()
    for pair in re.findall(r"^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+)", diff, re.MULTILINE):
        name = pair[0] if pair[1] == "/dev/null" else pair[1]
        parts = name.split("/")
        kept = parts[-1:] if strip is None else parts[int(strip) :] if re.fullmatch("[0-9]{1,3}", strip) else [UNKNOWN]
        call.writes(["/".join(kept)])
