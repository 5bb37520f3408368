"""Making a study and checking it: init, casting, rebuild and check."""
