"""Setting up and following a study in a browser. It holds no study logic and no state."""
