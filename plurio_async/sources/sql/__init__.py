"""The `sql` source: a SQLite file, or any database over ODBC."""
