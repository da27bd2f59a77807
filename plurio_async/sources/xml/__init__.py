"""The `xml` source: any XML, such as an RSS feed, whose fields are XPath expressions."""
