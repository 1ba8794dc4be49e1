"""Editing a settings file that belongs to the person, so that the edit can be undone exactly."""
