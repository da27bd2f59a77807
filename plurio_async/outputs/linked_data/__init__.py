"""schema.org events, for the JSON-LD file, the site and the change feed."""
