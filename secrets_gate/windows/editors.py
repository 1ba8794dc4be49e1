"""Which editor opens a draft, and the flags that keep the text out of its swap, backup and history files."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from rooms.home import values
from rooms.home.config import config
from secrets_gate.windows.contract import CannotOpen

FALLBACKS = ("nvim", "vim", "nano", "vi")

# Only a saved draft is sent, and `:x`, `ZZ` and Emacs's save skip a file that has not changed. So it counts as changed,
# though not for a plain `:q`. A vim that was built without scripting skips what is inside an `if`.
VIM_ALWAYS_SAVES = (
    "if 1 | set modified | execute 'autocmd QuitPre <buffer> if !changenr() | set nomodified | endif' | endif"
)
EMACS_ALWAYS_SAVES = "(advice-add 'save-buffer :before (lambda (&rest _) (set-buffer-modified-p t)))"

# Modelines and file variables are off as well: they would let an agent's draft configure the editor.
VIM = (
    *("-n", "-i", "NONE"),
    *("--cmd", "autocmd BufReadPre * setlocal nomodeline"),
    *("-c", "set nobackup nowritebackup noundofile noswapfile"),
    *("-c", VIM_ALWAYS_SAVES),
)
EMACS = "(setq make-backup-files nil auto-save-default nil create-lockfiles nil enable-local-variables nil)"
FLAGS = {
    "vim": VIM,
    "nvim": VIM,
    "emacs": ("-nw", "--eval", EMACS, "--eval", EMACS_ALWAYS_SAVES),
    "micro": ("-backup", "false", "-savecursor", "false", "-saveundo", "false", "-savehistory", "false"),
    "nano": ("--ignorercfiles",),
    "pico": (),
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
    # `vi` and `editor` are often links, to a file such as vim.basic or emacs-nox. A Mac's `nano` is one to pico.
    families = (file.name.replace("-", ".").partition(".")[0] for file in (Path(program).resolve(), Path(program)))
    flags = next((FLAGS[family] for family in families if family in FLAGS), ())
    return [program, *arguments, *flags]
