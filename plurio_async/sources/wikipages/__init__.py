"""From a wiki's pages to rows, the same for its API and for its dumps."""
