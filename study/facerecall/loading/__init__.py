"""Loading a study's folder to run it, and finding all that would spoil a session."""
