"""The net under the guard: a private copy of each claimed file's uncommitted work, and a word when it is displaced.

`watch` decides when to look, `tree` finds what changed, `keeping` copies it, `news` tells the holder, and `restoring`
brings it back. `lapses` covers claims that have run out. The bytes are in `store`, and their rows in `versions`.
"""
