"""One self-contained agenda page."""
