"""From charts to PNG files."""

import io
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import matplotlib

from .chart import Chart
from .style import chart_settings, fonts_of_other_scripts


@dataclass(frozen=True)
class Picture:
    file_name: str
    title: str
    caption: str
    png: bytes


Charts = Callable[[], Iterable[tuple[str, Chart | None]]]


def render(charts: Charts, notes: list[str]) -> list[Picture]:
    """Each call of `charts` must make the charts anew, so that they take the settings of that moment."""
    # Every further font slows down every label, so they are added only when a label needs one.
    pictures, lacks_glyphs = _render_with(charts, [])
    if lacks_glyphs:
        pictures, lacks_glyphs = _render_with(charts, fonts_of_other_scripts())
    if lacks_glyphs:
        notes.append("Some labels have glyphs missing from the fonts found, and the pictures show "
                     "boxes for them. On Debian, fonts-noto-core and fonts-noto-cjk have most scripts.")
    return pictures


def _render_with(charts: Charts, further_fonts: list[str]) -> tuple[list[Picture], bool]:
    with matplotlib.rc_context(chart_settings(further_fonts)), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pictures = [Picture(name, chart.title, chart.caption, _png(chart)) for name, chart in charts() if chart]
    return pictures, any("missing from" in str(warning.message) for warning in caught)


def _png(chart: Chart) -> bytes:
    png = io.BytesIO()
    chart.figure.savefig(png, format="png", bbox_inches="tight", pad_inches=0.15)
    return png.getvalue()
