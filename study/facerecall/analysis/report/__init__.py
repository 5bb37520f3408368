"""The report, its Method and files for a paper, and open data."""
