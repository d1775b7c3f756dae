"""A score-based search that allows for hidden common causes."""
