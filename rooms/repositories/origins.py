"""The remote that a repository was cloned from, spelled one way, so that its clones can be told to belong together."""

import re
from pathlib import Path

_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^[]*?^\s*url\s*=\s*"?([^\s"]+)', re.MULTILINE | re.IGNORECASE)
# With a scheme, or as scp writes it. The login, which may hold a token, and the port are left out.
_URL = re.compile(
    r"(?:\w[\w+]*://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/:]*@)?(?P<ssh>[^/:]{2,}):(?!//))(?P<path>.+)"
)


def of(repository: Path) -> str:
    """That of `origin`, or else of the first remote. Empty for a path, which means nothing on another machine."""
    file = repository / "config"
    try:
        remotes = _REMOTE.findall(file.read_text(encoding="utf-8-sig", errors="replace")) if file.is_file() else []
    except OSError:
        return ""
    url = dict(remotes).get("origin", remotes[0][1] if remotes else "")
    if not (parts := _URL.fullmatch(url)):
        return ""
    return f"{parts['host'] or parts['ssh']}/{parts['path'].strip('/').removesuffix('.git')}".lower()[:500]
