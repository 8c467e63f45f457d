"""One module per picture. Each has FILE_NAME, and a draw() that returns None where it does not apply."""

import io
import warnings
from dataclasses import dataclass

import matplotlib

from ..curves import Curves
from ..study import Study
from ..subset import Subset
from . import cpu_vs_waste, measured, residency, stale_memory, sweep_heatmap, sweep_line
from .style import chart_settings

# In the report's order: what answers the study's question comes first.
_KINDS = (measured, sweep_line, sweep_heatmap, stale_memory, residency, cpu_vs_waste)
FILE_NAMES: tuple[str, ...] = tuple(kind.FILE_NAME for kind in _KINDS)


@dataclass(frozen=True)
class Picture:
    file_name: str
    title: str
    caption: str
    png: bytes


def draw_all(study: Study, subset: Subset, curves: Curves) -> list[Picture]:
    pictures = []
    with matplotlib.rc_context(chart_settings()), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for kind in _KINDS if study.runs else ():
            if chart := kind.draw(study, subset, curves):
                png = io.BytesIO()
                chart.figure.savefig(png, format="png", bbox_inches="tight", pad_inches=0.15)
                pictures.append(Picture(kind.FILE_NAME, chart.title, chart.caption, png.getvalue()))
    if any("missing from" in str(warning.message) for warning in caught):
        study.notes.append("Some labels have glyphs missing from the fonts found, and the pictures show "
                           "boxes for them. On Debian, fonts-noto-core and fonts-noto-cjk have most scripts.")
    if study.hints.is_tune:
        pictures.sort(key=lambda picture: picture.file_name != cpu_vs_waste.FILE_NAME)
    return pictures
