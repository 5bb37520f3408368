"""What a log says: its answers, its steps, and what they come to."""
