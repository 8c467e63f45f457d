"""From charts to PNG files."""

import io
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import matplotlib

from .chart import Chart
from .style import chart_settings


@dataclass(frozen=True)
class Picture:
    file_name: str
    title: str
    caption: str
    png: bytes


def render(charts: Iterable[tuple[str, Chart | None]], notes: list[str]) -> list[Picture]:
    """`charts` must be lazy, so that each is drawn under our settings."""
    pictures = []
    with matplotlib.rc_context(chart_settings()), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for file_name, chart in charts:
            if chart:
                png = io.BytesIO()
                chart.figure.savefig(png, format="png", bbox_inches="tight", pad_inches=0.15)
                pictures.append(Picture(file_name, chart.title, chart.caption, png.getvalue()))
    if any("missing from" in str(warning.message) for warning in caught):
        notes.append("Some labels have glyphs missing from the fonts found, and the pictures show "
                     "boxes for them. On Debian, fonts-noto-core and fonts-noto-cjk have most scripts.")
    return pictures
