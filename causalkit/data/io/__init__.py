"""Readers, each of which opens one kind of source as a `Table`."""
