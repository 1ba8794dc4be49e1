"""All that the guard knows about cmdlets. To teach it another, add a line here and a case to the tests' powershell.txt.

Each is listed with its aliases. Then come its positional parameters, the others that take a value, and its switches.
"""

from collections.abc import Callable
from typing import NamedTuple

from claims.shell.call import Call
from claims.shell.powershell import items, listings
from claims.shell.powershell.items import Saves, SavesTo
from claims.shell.powershell.parameters import Given, Signature
from claims.shell.powershell.values import Stream

Rule = Callable[[Call, Given], Stream | None]
FILTERS = "literalpath filter include exclude credential"
CONTENT = f"{FILTERS} encoding stream", "force nonewline passthru asbytestream"
EXPORT = "literalpath inputobject encoding"
WEB = "outfile method headers body contenttype infile timeoutsec useragent credential", "usebasicparsing passthru"


class Cmdlet(NamedTuple):
    name: str
    rule: Rule | None  # None for one that changes the shell or runs code, which script.py follows.
    signature: Signature


def each(names: str, rule: Rule | None, *parameters: str) -> dict[str, Cmdlet]:
    return dict.fromkeys(names.split(), Cmdlet(names.split()[0], rule, Signature(*parameters)))


CHANGING = {
    **each("set-content sc", Saves(), "path value", *CONTENT),
    **each("add-content ac", Saves(appends=True), "path value", *CONTENT),
    **each("clear-content clc", items.clear, "path", *CONTENT),
    **each("out-file", Saves(), "path encoding", f"{EXPORT} width", "append force noclobber nonewline"),
    **each("tee-object tee", Saves(), "path", f"{EXPORT} variable", "append"),
    **each("export-csv epcsv", Saves(), "path delimiter", f"{EXPORT} usequotes", "append force noclobber"),
    **each("export-clixml export-alias start-transcript", Saves(), "path", f"{EXPORT} depth", "append noclobber"),
    **each("new-item ni", items.new, "path", "name itemtype type value target", "force"),
    **each("mkdir md", items.new_folder, "path", "name", "force"),
    **each("remove-item ri rm del erase rd rmdir", items.remove, "path", FILTERS, "recurse force"),
    **each("move-item mi mv move", items.move, "path destination", FILTERS, "force passthru"),
    **each("copy-item cpi cp copy", items.copy, "path destination", FILTERS, "recurse force passthru container"),
    **each("rename-item rni ren", items.rename, "path newname", "literalpath", "force passthru"),
    **each("invoke-webrequest iwr invoke-restmethod irm curl wget", SavesTo("outfile"), "uri", *WEB),
    **each("compress-archive", SavesTo("destinationpath"), "path destinationpath", "literalpath compressionlevel"),
    **each("expand-archive", items.expand, "path destinationpath", "literalpath", "force passthru"),
}
CMDLETS = {
    **CHANGING,
    # Handing on paths or text
    **each(
        "get-childitem gci ls dir",
        listings.children,
        "path filter",
        f"{FILTERS} depth attributes",
        "recurse file directory force name hidden",
    ),
    **each("get-item gi resolve-path rvpa convert-path cvpa", listings.item, "path", FILTERS, "force relative"),
    **each("get-content gc cat type", listings.content, "path", f"{CONTENT[0]} totalcount head first tail last", "raw"),
    **each("test-path", listings.exists, "path", f"{FILTERS} pathtype"),
    **each(
        "select-string sls",
        listings.search,
        "pattern path",
        f"{FILTERS} context encoding",
        "list quiet simplematch notmatch",
    ),
    **each("select-object select", listings.select, "property", "expandproperty first last skip", "unique"),
    **each("join-path", listings.join, "path childpath", "additionalchildpath"),
    **each("split-path", listings.split, "path", "", "leaf parent"),
    **each("get-location gl pwd", listings.location),
    **each("get-command gcm", listings.program, "name"),
    **each("write-output write echo out-string", listings.passes_on, "inputobject", "width"),
    **each("sort-object sort get-unique gu", listings.passes_on, "property", "", "descending unique"),
    # Changing the shell, or running code
    **each("set-location sl cd chdir", None, "path", "literalpath"),
    **each("push-location pushd", None, "path", "literalpath stackname"),
    **each("pop-location popd", None),
    **each("set-variable sv new-variable nv", None, "name value", "scope"),
    **each("foreach-object foreach %", None, "process", "begin end parallel membername inputobject throttlelimit"),
    **each("where-object where ?", None, "property value", "filterscript inputobject"),
    **each("invoke-expression iex", None, "command"),
    **each("invoke-command icm start-job sajb measure-command", None, "scriptblock", "computername session expression"),
    **each("new-object", None, "typename argumentlist"),
    **each(
        "start-process saps start",
        None,
        "path argumentlist",
        "workingdirectory redirectstandardoutput redirectstandarderror windowstyle verb",
    ),
    # Reading
    **each("write-host write-error write-warning write-verbose out-null out-host start-sleep", listings.reads),
    **each("format-table ft format-list fl format-hex measure-object measure group-object group", listings.reads),
    **each("get-date get-process get-help get-member get-filehash get-itemproperty compare-object", listings.reads),
    **each("convertfrom-json convertto-json convertfrom-csv convertto-csv import-csv", listings.reads),
}
