"""Drafting a configuration from a look at the data."""
