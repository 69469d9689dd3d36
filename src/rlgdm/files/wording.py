"""Numbers and days as people read them."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def money(cost: float) -> str:
    return f"{cost:,.2f}".removesuffix(".00") if abs(cost) >= 10 else f"{cost:.4g}"


def clock(minutes: float) -> str:
    """As 08:30, or 32:30 on the next day."""
    return "{:02}:{:02}".format(*divmod(round(minutes), 60))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"
