"""Numbers in the units that people read, spelled as in ttlsim's own table."""

from dataclasses import dataclass
from typing import NamedTuple


class Multiple(NamedTuple):
    suffix: str
    size: float
    used_from: float


@dataclass(frozen=True)
class Unit:
    multiples: tuple[Multiple, ...]
    zero: str

    def multiple_for(self, value: float) -> Multiple:
        return [self.multiples[0], *(each for each in self.multiples if abs(value) >= each.used_from)][-1]

    def show(self, value: float, digits: int = 3) -> str:
        if value == 0:
            return self.zero
        multiple = self.multiple_for(value)
        return show_number(value / multiple.size, digits) + multiple.suffix


def show_number(value: float, digits: int = 3) -> str:
    """That many significant digits, but never an exponent or a rounded whole part."""
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])
    text = f"{value:,.{max(0, digits - 1 - exponent)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


BYTES = Unit(tuple(Multiple(f" {name}", 1024**power, 1024**power)
                   for power, name in enumerate(["B", "KiB", "MiB", "GiB", "TiB"])), "0 B")
SECONDS = Unit((Multiple(" µs", 1e-6, 0), Multiple(" ms", 1e-3, 1e-3), Multiple(" s", 1, 1),
                Multiple(" min", 60, 300), Multiple(" h", 3600, 7200), Multiple(" d", 86400, 172800)), "0 s")
SHARE = Unit((Multiple("%", 0.01, 0),), "0%")
PLAIN = Unit((Multiple("", 1, 0),), "0")

BY_NAME = {"seconds": SECONDS, "bytes": BYTES, "share": SHARE}
