"""A Realtime Paged Data Exchange feed of schema.org events, kept in the store."""
