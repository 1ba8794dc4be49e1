"""Rules for the programs that only macOS has."""

import re
from dataclasses import replace

from claims.shell.call import Call
from claims.shell.commands.files import Copies, edit_existing

DITTO_VALUED = "--arch --bom --zlibCompressionLevel --keepBinariesList --keepBinariesPattern --outBom"
PLISTBUDDY_CHANGES = re.compile(r"\s*(?:set|add|copy|delete|merge|import|clear)\b", re.IGNORECASE)


def ditto(call: Call) -> None:
    """It merges what is in a folder into the target, or with `-c` and `-x` packs and unpacks an archive."""
    options = call.options(DITTO_VALUED)
    if options.has("-h --help") or len(options.operands) < 2:
        return
    *sources, target = options.operands
    if options.has("-c"):
        call.writes([target] * (target != "-"))
    elif options.has("-x --bom"):
        call.may_write_more()
    else:
        contents = [f"{word}/." if call.is_folder(word) else word for word in sources]
        Copies()(replace(call, words=["--", *contents, target]))


def plutil(call: Call) -> None:
    """Without `-o`, even `-extract` replaces the file, unless its format is `raw`."""
    options = call.options("-o -e -convert -create -extract -insert -replace -remove", whole=True)
    if output := options.last("-o"):
        call.writes([output] * (output != "-"))
    elif options.has("-convert") and not options.has("-e"):
        edit_existing(call, options.operands)
    elif options.has("-create -insert -replace -remove") or (options.has("-extract") and "raw" not in options.operands):
        call.writes(word for word in options.operands[-1:] if word != "-")


def plistbuddy(call: Call) -> None:
    options = call.options("-c")
    if any(map(PLISTBUDDY_CHANGES.match, options.all("-c") or call.stdin().splitlines())):
        call.writes(options.operands)
    elif not options.has("-c"):
        call.may_write_more()
