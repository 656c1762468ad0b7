"""Numbers as the report writes them."""


def number(value: float | None) -> str:
    """Rare events keep two digits, and must not read as none."""
    if value is None:
        return "–"
    places = 3 if 0 < abs(value) < 0.1 or 0.995 <= abs(value) < 1 else 0 if abs(value) >= 100 else 2
    places = 0 if abs(value) >= 10 and value == round(value) else places  # a count
    text = f"{value:.1g}" if 0 < abs(value) < 0.001 else f"{value + 0.0:.{places}f}"
    return text.replace("-", "−")


def hundredths(value: float) -> str:
    """A rare event must not read as none, nor a nearly certain one as all."""
    size = abs(100 * value)
    if 0 < size < 0.095:
        return f"{100 * value:.1g}".replace("-", "−")
    places = 1 if 0 < size < 9.95 or 99.5 <= size < 100 else 0
    shown = min(99.9, 100 * value) if 0 < value < 1 else 100 * value
    return f"{shown + 0.0:.{places}f}".removesuffix(".0").replace("-", "−")


def p_value(p: float | None) -> str:
    if p is None:
        return "–"
    return f"{p:.3f}" if p >= 0.00095 else f"{p:.2e}" if p > 1e-300 else "<1e-300"
