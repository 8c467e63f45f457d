"""One module per picture. Each has FILE_NAME, and a draw() that returns None where it does not apply."""

from ..curves import Curves
from ..study import Study
from ..subset import Subset
from . import capacity, cost, cpu_vs_waste, measured, residency, stale_memory, stale_share, sweep_heatmap, sweep_line
from .rendering import Picture, render

# In the report's order: what answers the study's question comes first.
_KINDS = (measured, sweep_line, sweep_heatmap, stale_memory, stale_share, capacity, residency, cost, cpu_vs_waste)
FILE_NAMES: tuple[str, ...] = tuple(kind.FILE_NAME for kind in _KINDS)


def draw_all(study: Study, subset: Subset, curves: Curves) -> list[Picture]:
    pictures = render(
        lambda: ((kind.FILE_NAME, kind.draw(study, subset, curves)) for kind in _KINDS if study.runs), study.notes)
    if study.hints.is_tune or (subset.focus.is_asked_for and not study.paths):
        pictures.sort(key=lambda picture: picture.file_name != cpu_vs_waste.FILE_NAME)
    return pictures
