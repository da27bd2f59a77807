"""Plumbing that knows nothing of sources and outputs: threads, workers, HTTP, files and XML."""
