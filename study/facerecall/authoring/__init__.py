"""Making a study and changing its cast: init, casting, rebuild and designs."""
