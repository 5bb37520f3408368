"""The report, and its Method and files for a paper."""
