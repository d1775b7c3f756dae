"""What is computed from a table when a part first asks for it."""
