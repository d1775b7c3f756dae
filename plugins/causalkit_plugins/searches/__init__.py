"""Searches, in families. Each family also names the algorithms that are built on it."""
