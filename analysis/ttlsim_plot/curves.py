"""The drawn runs' rows of timeseries.csv and residency.csv. Other runs' rows are never held in memory."""

import math
from array import array
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .sheet import Sheet
from .study import MEASURED, Run, Study
from .subset import Subset


@dataclass(frozen=True)
class Curves:
    series: dict[Run, pd.DataFrame]
    survival: dict[Run, pd.DataFrame]


def read_curves(study: Study, subset: Subset) -> Curves:
    levels = ["stale_bytes"]
    if MEASURED in subset.policies:
        levels += ["stale_keys", "keys", "used_bytes"]
    with_stays = [run for run in subset.runs if not math.isnan(run.longest_stay)]
    return Curves(_read(study, "timeseries.csv", ["time_s", *levels], subset.runs, subset.runs),
                  _read(study, "residency.csv", ["residency_s", "survival"], subset.runs, with_stays))


def _read(study: Study, name: str, columns: list[str], runs: list[Run],
          expected: list[Run]) -> dict[Run, pd.DataFrame]:
    """A table per run, sorted by the first column."""
    if not (study.folder / name).exists():
        study.notes.append(f"There is no {name}, so its curves are not drawn.")
        return {}
    sheet = Sheet(study.folder / name, study.notes)
    replicate_at, *positions = sheet.positions(["replicate", *columns])
    wanted = {run.point: (run.replicate, array("d")) for run in runs}
    for point, row in sheet.rows(study.path_names):
        if point not in wanted:
            continue
        replicate, numbers = wanted[point]
        if sheet.count(row, replicate_at) == replicate:
            figures = [sheet.figure(row, at) for at in positions]
            if math.isnan(figures[0]):
                sheet.refuse(f"{columns[0]} is empty; it should be a number of seconds")
            numbers.extend(figures)
    tables = {run: pd.DataFrame(np.frombuffer(numbers).reshape(-1, len(columns)), columns=columns)
              .sort_values(columns[0], kind="stable") for run in runs if (numbers := wanted[run.point][1])}
    if absent := [study.name_of(run.point) for run in expected if run not in tables]:
        study.notes.append(f"{name} has no rows for {'; '.join(absent)}.")
    return tables
