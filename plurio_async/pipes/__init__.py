"""Pure functions from raw values to the common objects, written once for all sources."""
