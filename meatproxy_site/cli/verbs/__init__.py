"""The verbs that run without Django, one module each."""
