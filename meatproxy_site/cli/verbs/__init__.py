"""The verbs that run without Django. A run imports only its verb's module, so that it starts quickly."""

MODULES = {
    "talking": ("send", "wait", "history", "ack", "receipt"),
    "claiming": ("claim", "release", "restore"),
    "work_list": ("who", "report", "ask", "sessions", "answer", "dismiss"),
    "tasks": ("tasks", "task"),
    "reviewing": ("changes",),
    "overseeing": ("needs", "say", "continue", "pause", "resume", "free", "watch"),
    "deciding": ("pin", "pins", "unpin"),
    "alerting": ("alerts",),
    "members": ("discover", "retire", "machines"),
    "workers": ("launch", "attach"),
    "setup": ("demo", "open", "config", "review"),
    "programs": ("mcp", "hook", "runwindows"),
}
