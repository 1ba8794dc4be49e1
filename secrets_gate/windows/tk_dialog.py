"""The Tk dialog. It is a program of its own that speaks the `exec` protocol, so it also serves as an example of one."""

import json
import os
import sys
import time
import tkinter
from tkinter import ttk
from tkinter.scrolledtext import ScrolledText
from typing import Any

from secrets_gate.question import WIDTH
from secrets_gate.runwindows.processes import guard_memory
from secrets_gate.windows.contract import ACTIONS, CHORD, QUIET_S, UNLOCKED

MAX_ROWS = 24  # More than this scrolls, so that the buttons stay on a small screen.
COLOURS = {"SECRET": "#b3261e", "SHARED": "#1a5fb4", "CONFIRM": "#8a5a00"}
LOCKED = f"Click the field below, or press {CHORD}, to answer. Until then your typing is ignored."


class Dialog:
    def __init__(self, request: dict[str, Any]) -> None:
        self.answer: dict[str, object] = {"cancelled": True}
        self.root = tkinter.Tk(className="meat-proxy")
        self.root.title(request["title"])
        self.root.attributes("-topmost", True)
        frame = ttk.Frame(self.root, padding=14)
        frame.pack(fill="both", expand=True)
        buttons = ttk.Frame(frame)
        buttons.pack(side="bottom", anchor="e", pady=(12, 0))
        ttk.Button(buttons, text="Cancel", command=self.root.destroy, takefocus=False).pack(side="left", padx=8)
        self.action = ttk.Button(buttons, text=ACTIONS[request["kind"]], command=self.submit, takefocus=False)
        self.action.pack(side="left")
        self.details = self._details(frame, request)
        self.hint = ttk.Label(frame, text=LOCKED, foreground=COLOURS[request["label"]])
        self.hint.pack(anchor="w", pady=(12, 4))
        self.field = self._field(frame, request)
        self.prompt = "Edit the text. Ctrl+Enter sends it." if request["kind"] == "text" else request["prompt"]
        self._lock()
        self.root.bind("<Escape>", self._escape_pressed)
        self.root.after(int(QUIET_S * 1000), self.field.focus_force)

    def _lock(self) -> None:
        self.locked = True
        self.typed_at = time.monotonic()
        self.field["state"] = self.action["state"] = "disabled"
        self.field.bind("<Button-1>", self._unlock)
        self.root.bind("<Key>", self._key_pressed)
        self.root.bind("<Control-y>", self._chord_pressed)
        self.root.bind("<Control-Y>", self._chord_pressed)

    def _key_pressed(self, event: "tkinter.Event[tkinter.Misc]") -> None:
        if event.char:  # Ctrl on its own has none.
            self.typed_at = time.monotonic()

    def _escape_pressed(self, event: object) -> None:
        if not self.locked or time.monotonic() - self.typed_at >= QUIET_S:
            self.root.destroy()

    def _chord_pressed(self, event: object) -> None:
        if time.monotonic() - self.typed_at >= QUIET_S:
            self._unlock(event)

    def _unlock(self, event: object) -> None:
        if self.locked:
            self.locked = False
            self.field["state"] = self.action["state"] = "normal"
            self.hint.configure(text=self.prompt, foreground="")
            self.field.focus_force()
            os.write(sys.stdout.fileno(), UNLOCKED)

    def _details(self, frame: ttk.Frame, request: dict[str, Any]) -> ScrolledText:
        lines = request["text"].split("\n")
        details = ScrolledText(frame, width=WIDTH + 1, height=min(len(lines), MAX_ROWS), relief="flat", takefocus=False)
        details.configure(padx=8, pady=8, background="white", foreground="black")
        details.tag_configure("loud", foreground=COLOURS[request["label"]])
        for number, line in enumerate(lines):
            loud = line.startswith((request["label"], "WARNING"))
            details.insert("end", ("\n" if number else "") + line, "loud" if loud else ())
        details.configure(state="disabled")
        details.pack(fill="x")
        return details

    def _field(self, frame: ttk.Frame, request: dict[str, Any]) -> ScrolledText | ttk.Entry:
        if request["kind"] == "text":
            draft = ScrolledText(frame, width=WIDTH + 1, height=14, wrap="word", undo=True, padx=8, pady=8)
            draft.insert("1.0", request["draft"].rstrip("\n"))
            draft.bind("<Control-Return>", self.submit)
            draft.pack(fill="both", expand=True)
            return draft
        entry = ttk.Entry(frame, show="•" if request["kind"] == "secret" else "", exportselection=False)
        entry.bind("<Return>", self.submit)
        entry.pack(fill="x")
        return entry

    def submit(self, event: object = None) -> str:
        if self.locked:
            return "break"
        if isinstance(self.field, ScrolledText):
            self.answer = {"value": self.field.get("1.0", "end-1c")}
        elif self.details.yview()[1] < 1:
            self.details.yview_scroll(1, "pages")  # Nothing is approved before its end has been on screen.
            return "break"
        else:
            self.answer = {"value": self.field.get()}
        self.root.destroy()
        return "break"


if __name__ == "__main__":
    guard_memory()
    dialog = Dialog(json.loads(sys.stdin.readline()))
    dialog.root.mainloop()
    print(json.dumps(dialog.answer))
