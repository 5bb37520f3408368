"""What any program needs: errors, files, archives, typed tables, progress and time."""
