"""OpenAgenda, by its v2 API."""
