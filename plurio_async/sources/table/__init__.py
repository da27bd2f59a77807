"""The `table` source: CSV, TSV, xlsx and ods, as people really save them."""
