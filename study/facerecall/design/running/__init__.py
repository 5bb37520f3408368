"""Taking one person through a script or a list of steps."""
