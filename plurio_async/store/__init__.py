"""The SQLite store, and every statement that runs on it."""
