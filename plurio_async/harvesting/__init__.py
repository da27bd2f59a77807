"""From a source to pending work in the store."""
