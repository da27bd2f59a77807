"""The `wikidump` source: a MediaWiki XML export."""
