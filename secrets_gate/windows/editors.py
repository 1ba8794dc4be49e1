"""Which editor opens a draft, and the flags that keep the text out of its swap, backup and history files."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from rooms.home import values
from rooms.home.config import config
from secrets_gate.windows.contract import CannotOpen

FALLBACKS = ("nvim", "vim", "nano", "vi")

# Modelines and file variables are off as well: they would let an agent's draft configure the editor.
VIM = (
    *("-n", "-i", "NONE"),
    *("--cmd", "autocmd BufReadPre * setlocal nomodeline"),
    *("-c", "set nobackup nowritebackup noundofile noswapfile"),
)
EMACS = "(setq make-backup-files nil auto-save-default nil create-lockfiles nil enable-local-variables nil)"
FLAGS = {
    "vim": VIM,
    "nvim": VIM,
    "emacs": ("-nw", "--eval", EMACS),
    "micro": ("-backup", "false", "-savecursor", "false", "-saveundo", "false", "-savehistory", "false"),
    "nano": ("--ignorercfiles",),
    "hx": ("--log", os.devnull),
    "helix": ("--log", os.devnull),
    "kak": ("-n",),
}


def command(environ: Mapping[str, str]) -> list[str]:
    """The editor and its flags. The file goes last."""
    try:
        chosen = config().editor or values.words_of(environ.get("VISUAL", "").strip() or environ.get("EDITOR", ""))
    except ValueError as error:
        raise CannotOpen(f"$VISUAL or $EDITOR is not a command: {error}") from None
    name, *arguments = chosen or [next(filter(shutil.which, FALLBACKS), FALLBACKS[0])]
    if not (program := shutil.which(name)):
        raise CannotOpen(f"the editor {name} was not found")
    # `vi` and `editor` are often links, to a file such as vim.basic or emacs-nox.
    families = (file.name.replace("-", ".").partition(".")[0] for file in (Path(program), Path(program).resolve()))
    flags = next((FLAGS[family] for family in families if family in FLAGS), ())
    return [program, *arguments, *flags]
