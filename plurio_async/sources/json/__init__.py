"""The `json` source: JSON or JSON Lines, whose fields are JMESPath expressions."""
