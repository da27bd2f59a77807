"""What the `json` and `xml` sources share: records in a document, on one page or several."""
