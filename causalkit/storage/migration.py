"""Bringing results and recipes of earlier formats up to today's.

Format 1 knew only numbers: it adjusted for text, and read two-valued text as 0 and 1. It
set no cell aside.
"""

from typing import Any

FORMAT = 2
READABLE = (1, 2)


def migrated_options(options: Any, format: int) -> Any:
    """Options of `Data.read` that read a table as it was read when they were saved."""
    if format == 1 and isinstance(options, dict):
        return {"categories": "adjust", "keep_codes": True, "keep_wild": True, **options}
    return options


def migrated_result(saved: dict[str, Any]) -> dict[str, Any]:
    """A saved result, in today's format."""
    if saved["format"] == FORMAT:
        return saved
    variables = saved["moments"] and {
        "rows": saved["moments"]["n"],
        "kinds": dict.fromkeys(saved["nodes"], "number"),
        "levels": {},
        "declared_numeric": saved["nodes"],
        "adjusted": [],
        "left_out": {},
    }
    table = migrated_options(saved["table"], 1)
    return saved | {"format": FORMAT, "table": table, "variables": variables}
