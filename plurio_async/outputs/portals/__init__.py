"""Delivering to a live portal. A type of portal adds a renderer, and a `Portal` for its API."""
