"""Finding the cells of a table that are not measurements: codes for missing, and wild values."""
