"""Rates, mixed models and power, on tidy tables."""
