"""Fonts, and the colour, line and marker that identify a policy."""

from collections.abc import Sequence
from typing import Any

from matplotlib import font_manager

from ..study import MEASURED, Run
from ..subset import Subset

Style = dict[str, Any]

# Okabe and Ito's colour-blind-safe set without its pale yellow, then colours from Paul Tol's sets.
# No palette keeps this many apart for every reader, so lines and markers differ too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288",
            "#882255", "#999933", "#777777", "#117733", "#aa4499", "#44aa99", "#663333")
_LINES = ("-", (0, (5, 2)), (0, (1, 1.3)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_MARKERS = ("o", "s", "D", "v", "P", "X", "p", "d", "h")  # ^ and > are kept for lower bounds.

STALE, LIVE, NEUTRAL, INDEX, DEAD = "#d55e00", "#8fc1e3", "#8c8c8c", "#009e73", "#cc79a7"  # Kinds of memory.
LIMIT: Style = {"color": "#b00020", "linestyle": (0, (4, 2)), "linewidth": 1.3}
UNSETTLED: Style = {"marker": "o", "markersize": 14, "linestyle": "", "color": "#b00020", "markerfacecolor": "none",
                    "markeredgewidth": 1.1}
UNSETTLED_ENTRY = ("has not reached a steady state", UNSETTLED)
LOWER_BOUND: Style = {"marker": "^", "markersize": 7, "linestyle": "", "color": "#555", "markerfacecolor": "#555"}

_SCRIPTS = ("CJK JP", "CJK SC", "Arabic", "Hebrew", "Devanagari", "Bengali", "Gujarati", "Gurmukhi",
            "Kannada", "Malayalam", "Oriya", "Sinhala", "Tamil", "Telugu", "Thai", "Lao", "Khmer", "Myanmar",
            "Ethiopic", "Armenian", "Georgian", "Symbols", "Symbols2")


def fonts_of_other_scripts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in ("Noto Sans", *(f"Noto Sans {script}" for script in _SCRIPTS)) if name in installed]


def chart_settings(further_fonts: Sequence[str] = ()) -> dict[str, Any]:
    return {
        "font.family": ["DejaVu Sans", *further_fonts],
        "font.size": 9.5,
        "text.parse_math": False,  # A $ in a label is a dollar sign.
        "text.usetex": False,
        "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": "#777777",
        "axes.grid": True, "axes.axisbelow": True, "grid.color": "#e6e6e6",
        "axes.titlesize": 10, "axes.titlelocation": "left",
        "lines.linewidth": 1.6, "lines.markersize": 5.5,
        "legend.frameon": False, "legend.handlelength": 3.5,
        "savefig.dpi": 140, "savefig.facecolor": "white",
    }


def numbered_style(number: int) -> Style:
    return _style(number, number)


def area_style(colour: str) -> Style:
    """How a legend shows a filled area."""
    return {"color": colour, "linewidth": 9, "solid_capstyle": "butt"}


def policy_style(subset: Subset, policy: str) -> Style:
    if policy == MEASURED:
        return {"color": "#9a9a9a", "linestyle": "-", "marker": "."}
    return numbered_style(subset.policies.index(policy))


def run_style(subset: Subset, run: Run) -> Style:
    """In a sweep the colour stays the policy's, and the line and marker tell its points apart."""
    style = policy_style(subset, run.point.policy)
    if len(subset.runs) > len(subset.policies):
        siblings = [other for other in subset.runs if other.point.policy == run.point.policy]
        style = _style(0, siblings.index(run)) | {"color": style["color"]}
    return style


def _style(colour: int, pattern: int) -> Style:
    return {"color": _COLOURS[colour % len(_COLOURS)], "linestyle": _LINES[pattern % len(_LINES)],
            "marker": _MARKERS[pattern % len(_MARKERS)]}
