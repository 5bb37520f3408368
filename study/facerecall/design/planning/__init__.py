"""Who sees what. Nothing here reads a file or a log."""
