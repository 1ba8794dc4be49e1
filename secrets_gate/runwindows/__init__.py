"""The runner that takes requests, and the attendant of each one: the only code that holds a secret."""

VERB = "runwindows"
