"""The one name of a plugin's part that the host holds. Any plugin may be the one to offer it."""

DEFAULT_ALGORITHM = "auto"
