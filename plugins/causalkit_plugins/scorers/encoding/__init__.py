"""How each column is shown to the scorers and tests that take any kind."""
