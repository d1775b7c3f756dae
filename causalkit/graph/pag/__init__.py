"""The marks of a partial ancestral graph, and the rules that add to them."""
