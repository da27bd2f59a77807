"""schema.org events in the JSON-LD of web pages and files."""
