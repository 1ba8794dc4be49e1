"""Whether a tool call may go ahead, and who changed a claimed file all the same."""
