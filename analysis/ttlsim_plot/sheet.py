"""Strict, streaming access to one of ttlsim's CSV files.

pandas' reader is not used: it pads a truncated row with blanks, and cannot name the line of a bad cell.
"""

import csv
import math
import os
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, NoReturn

from .errors import BadInput

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r])")
_LARGEST = 1e30
# A real server's memory can shrink below its start, an interval can reach below 0, and a deadline can be past.
_SIGNED = re.compile(r"used_bytes.*|.*_ci_low|from_s|to_s|ttl_s")


class Point(NamedTuple):
    """A policy at one value of every varied path. Replicates share a point."""
    policy: str
    values: tuple[str, ...]


def text_of(cell: str) -> str:
    """Drops the apostrophe that keeps a spreadsheet from running a label as a formula."""
    return _FORMULA_GUARD.sub("", cell)


def value_of(cell: str) -> str:
    """One spelling per varied value, so that 10 and 10.0 match. Decimal keeps 64-bit seeds apart."""
    text = text_of(cell)
    return f"{Decimal(text.strip()).normalize():f}" if NUMBER.fullmatch(text.strip()) else text


class Sheet:
    def __init__(self, path: Path, notes: list[str]) -> None:
        self.path = path
        self._notes = notes
        self._line = 0
        self._rows = self._read()
        self.header = [text_of(name.strip()) for name in next(self._rows, [])]
        if not self.header:
            raise BadInput(f"{path}: the file is empty; it should start with a header like policy,replicate")
        if len(self.header) == 1:
            self.refuse(f"{self.header[0][:40]!r} is not a comma-separated header; save the file with commas "
                        "between cells, points as decimal marks, and the column names in the first row")

    def refuse(self, problem: str) -> NoReturn:
        raise BadInput(f"{self.path}, line {self._line}: {problem}")

    def position(self, column: str) -> int:
        count = self.header.count(column)
        if count != 1:
            problem = "is missing" if count == 0 else f"appears {count} times"
            raise BadInput(f"{self.path}: the column {column} {problem}; the first row, which starts "
                           f"{','.join(self.header)[:40]!r}, should name it once, as ttlsim wrote it")
        return self.header.index(column)

    def positions(self, columns: Sequence[str]) -> list[int]:
        return [self.position(column) for column in columns]

    def plain_rows(self) -> Iterator[list[str]]:
        width = len(self.header)
        for row in self._rows:
            if len(row) != width:
                cause = "it may be truncated" if len(row) < width else "a cell with a comma needs quotes"
                self.refuse(f"the row ending {','.join(row)[-30:]!r} has {len(row)} cells and should have "
                            f"the header's {width}; {cause}")
            yield row

    def rows(self, paths: Sequence[str]) -> Iterator[tuple[Point, list[str]]]:
        """Every row, with the point that it belongs to."""
        lead = self.positions(["policy", *paths])
        # The repeat makes itemgetter return a tuple even when nothing is varied.
        lead_of = itemgetter(*lead, lead[0])
        points: dict[tuple[str, ...], Point] = {}
        for row in self.plain_rows():
            cells = lead_of(row)
            point = points.get(cells)
            if point is None:
                if not cells[0]:
                    self.refuse("policy is empty; it should be the run's label")
                point = points[cells] = Point(text_of(cells[0]), tuple(map(value_of, cells[1:-1])))
            yield point, row

    def figure(self, row: list[str], position: int) -> float:
        """The cell as a number, or NaN if it is empty."""
        cell = row[position]
        try:
            number = float(cell)
        except ValueError:
            if not cell.strip():
                return math.nan
            number = math.nan
        if 0 <= number < _LARGEST:
            return number
        column = self.header[position]
        if -_LARGEST < number < 0 and _SIGNED.fullmatch(column):
            return number
        self.refuse(f"{column} is {cell[:40]!r}; it should be a number from 0 up, like 1234.5, "
                    "or empty if unknown")

    def count(self, row: list[str], position: int) -> int:
        try:
            number = float(row[position])
        except ValueError:
            number = math.nan
        if not (number >= 1 and number.is_integer()):
            self.refuse(f"{self.header[position]} is {row[position][:40]!r}; "
                        "it should be a whole number from 1 up")
        return int(number)

    def _read(self) -> Iterator[list[str]]:
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as file:
                reader = csv.reader(file, strict=True, skipinitialspace=True)
                for row in reader:
                    self._line = reader.line_num
                    if any(row) and (len(row) > 1 or row[0].strip()):
                        yield row
                size = os.fstat(file.fileno()).st_size
                if size and os.pread(file.fileno(), 1, size - 1) not in b"\r\n":
                    self._notes.append(f"{self.path.name} does not end with a line break, "
                                       "so its last cell may be cut short.")
        except csv.Error as error:
            self._line += 1
            self.refuse(f"{error}; cells should be separated by commas, and every quote closed")
        except UnicodeDecodeError as error:
            raise BadInput(f"{self.path}: byte {error.object[error.start]:#04x} is not UTF-8; "
                           "save the file as CSV in UTF-8") from error
        except OSError as error:
            raise BadInput(f"cannot read {self.path}: {error.strerror}") from error
