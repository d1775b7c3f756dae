"""Complete rows from a table with holes, for parts that count."""

from causalkit.data.views.completion.chain import completed

__all__ = ["completed"]
