"""For each page, a `view` of what it shows, and the `ACTIONS` that it can ask for."""
