"""The only code that holds a secret: it opens the window, runs the command and redacts its output."""
