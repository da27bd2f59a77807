"""The Events Calendar, a plugin for WordPress."""
