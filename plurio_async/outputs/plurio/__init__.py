"""The plurio.net import file."""
