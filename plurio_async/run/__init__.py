"""A run: its stages, its task group, and the handle by which callers follow it."""
