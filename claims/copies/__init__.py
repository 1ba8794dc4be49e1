"""The net under the guard: a private copy of each claimed file's uncommitted work, and a word when it is displaced.

`watch` decides when to look, `tree` finds what changed, `keeping` copies it, and `restoring` brings it back.
The bytes are in `store`, and the rows that name them in `versions`.
"""
