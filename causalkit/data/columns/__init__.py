"""From the cells of a table to its variables: one pass, then a kind for each column."""
