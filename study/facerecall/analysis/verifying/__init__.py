"""Checking logs and composites against each other."""
