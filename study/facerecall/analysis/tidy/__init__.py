"""From the logs to tables with one row for each thing."""
