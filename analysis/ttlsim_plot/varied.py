"""A varied path: its values, their order and their labels."""

from collections.abc import Iterable

from .sheet import NUMBER
from .units import PLAIN, Unit


class VariedPath:
    def __init__(self, name: str, cells: Iterable[str], unit: Unit) -> None:
        self.name = name
        self.unit = unit
        self.values = list(dict.fromkeys(cells))
        # A seed is a name that happens to be written in digits.
        self.is_numeric = name != "seed" and all(NUMBER.fullmatch(value) for value in self.values)
        if self.is_numeric:
            self.values.sort(key=float)
        self.rank = {value: rank for rank, value in enumerate(self.values)}
        self.labels = self._labels(digits=3)
        if len(set(self.labels.values())) < len(self.labels):
            self.labels = self._labels(digits=12)

    @property
    def short_name(self) -> str:
        return self.name.removeprefix("settings.").removeprefix("workload.")

    @property
    def is_geometric(self) -> bool:
        """Whether a log axis spaces the values more evenly than a linear one."""
        if not self.is_numeric or len(self.values) < 3 or float(self.values[0]) <= 0:
            return False
        low, middle, high = (float(self.values[i]) for i in (0, (len(self.values) - 1) // 2, -1))
        share = (len(self.values) - 1) // 2 / (len(self.values) - 1)
        linear, geometric = low + (high - low) * share, low * (high / low) ** share
        return high >= 4 * low and bool(abs(middle - geometric) < abs(middle - linear))

    def describe(self, value: str) -> str:
        return f"{self.short_name} = {self.labels[value]}"

    def _labels(self, digits: int) -> dict[str, str]:
        def label(value: str) -> str:
            if self.unit is not PLAIN and NUMBER.fullmatch(value):
                return self.unit.show(float(value), digits)
            return value or "none"
        return {value: label(value) for value in self.values}
