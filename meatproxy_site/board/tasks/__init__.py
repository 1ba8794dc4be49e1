"""What the Tasks view shows. Its page and its actions are in `panels/tasks.py`."""
