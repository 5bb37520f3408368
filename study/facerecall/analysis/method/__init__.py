"""A paper's Method, from the settings that sessions stored and from what their logs hold."""
