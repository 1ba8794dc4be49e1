"""The other ways to write a path on Windows, which Python would take for other files."""

import os
import re

# `\\?\C:\a`, `\\.\C:\a`, `\??\C:\a` and `\\?\UNC\host\share`
DEVICE = re.compile(r"(?://[?.]|/\?\?)/(?:(?P<share>UNC/)|(?=[a-z]:))", re.IGNORECASE)
# Git Bash's `/c/a`, Cygwin's `/cygdrive/c/a`, WSL's `/mnt/c/a`, a URL's `/C:/a` and the share `\\localhost\c$\a`
DRIVE = re.compile(r"(?:(?:/cygdrive|/mnt)?/([a-z]):?|//(?:localhost|127\.0\.0\.1)/([a-z])\$)(?:/+|$)", re.IGNORECASE)
# The stream that holds a file's own content, or a folder's.
MAIN_STREAM = re.compile(r"::\$DATA$|:(?:\$I30)?:\$INDEX_ALLOCATION$", re.IGNORECASE)


def native(written: str) -> str:
    """On any other system, each of these is a name like any other."""
    return plain(written) if os.name == "nt" else written


def plain(written: str) -> str:
    """With forward slashes, a drive as `C:/`, and no dots or spaces at the end of a name, which Windows drops."""
    text = written.replace("\\", "/")
    if found := DEVICE.match(text):
        text = ("//" if found["share"] else "") + text[found.end() :]
    if found := DRIVE.match(text):
        text = f"{(found[1] or found[2]).upper()}:/{text[found.end() :]}"
    return "/".join(MAIN_STREAM.sub("", name).rstrip(". ") or name for name in text.split("/"))
