"""The `smw` source: a Semantic MediaWiki, through its API."""
