"""One numbered script for each format of the store. A new store runs them all."""
