"""What study.toml can say: its models, its file, and its factors."""
