"""Numbers as people write them."""

import math
import re

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
EXPONENT = re.compile(r"(?<![\w.'])\d(\.\d+)?e[+-]\d\d+(?![\w'])")  # as Python writes one
_POSITIONAL = range(-6, 15)  # powers of ten; past these, a reader would have to count the zeros


def number(value: float, form: str = ".2f") -> str:
    """A number with a true minus sign, and none on a zero."""
    return format(value, "z" + form).replace("-", "−", value < 0)


def amount(value: float, digits: int = 3) -> str:
    """A quantity in a user's units: all its whole digits, and at least `digits` in all."""
    if not value or not math.isfinite(value):
        return "0" if not value else "unknown" if math.isnan(value) else "−" * (value < 0) + "∞"
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    if int(power) not in _POSITIONAL:
        return f"{amount(float(mantissa), digits)} × 10{str(int(power)).translate(_RAISED)}"
    written = number(value, f",.{max(digits - 1 - int(power), 0)}f")
    return written.rstrip("0").rstrip(".") if "." in written else written


def without_exponents(text: str) -> str:
    """A plugin's sentence, with 2.4e+03 as 2,400."""
    return EXPONENT.sub(lambda found: amount(float(found[0]), max(len(found[1] or ""), 1)), text)


def span(low: float, high: float) -> str:
    """From one amount to another, or just one if they look alike."""
    return " to ".join(dict.fromkeys(map(amount, (low, high))))


def percent(share: float) -> str:
    return f"{min(round(share, 2), 1.0):z.0%}"  # as "0.47" rounds; shares can sum to over 1


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"
