"""A backup's memory by family, and its deadlines before and after the time at which it was taken."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..pictures.chart import Chart, shortened
from ..pictures.rendering import Picture, render
from ..pictures.scales import linear_scale, log_ticks, set_ticks
from ..pictures.style import LIVE, NEUTRAL, STALE, Style, area_style, numbered_style
from ..units import BYTES, SECONDS, SHARE
from .census import Census

_MOST_BARS = 20
_MOST_CURVES = 8
_NEAREST = 0.1  # Seconds from the instant, where the log axes start.
_MASS: Style = {"marker": "o", "markersize": 10, "linestyle": "", "color": "black", "markerfacecolor": "none"}


def draw_families(census: Census) -> Chart | None:
    shown = census.families.head(_MOST_BARS)
    if shown.empty:
        return None
    rest = len(census.families) - len(shown)
    left_out = f" The other {rest:,} families are in families.csv." if rest else ""
    chart = Chart("Memory by family", "The families with the most stale memory are at the top.",
                  1.7 + 0.36 * len(shown), census.origin + left_out)
    axes = chart.figure.add_subplot(xlabel="Memory")
    stale = shown["stale_bytes"].fillna(0)
    is_told = shown["stale_bytes"].notna().any()
    parts = [("stale", STALE, stale)] * int(is_told) + [
        ("live, with a TTL" if is_told else "with a TTL", LIVE, shown["bytes"] - stale - shown["no_ttl_bytes"]),
        ("no TTL", NEUTRAL, shown["no_ttl_bytes"])]
    left = np.zeros(len(shown))
    for _, colour, widths in parts:
        axes.barh(range(len(shown)), widths, left=left, color=colour, height=0.7)
        left = left + widths.to_numpy()
    for place, (whole, wasted) in enumerate(zip(shown["bytes"], stale)):
        label = BYTES.show(whole) + (f", {SHARE.show(wasted / whole)} stale" if 0 < wasted <= whole else "")
        axes.annotate(label, (whole, place), (5, 0), textcoords="offset points", va="center", fontsize=8.5)
    set_ticks(axes, "y", {place: shortened(title, 40) for place, title in enumerate(shown["title"])})
    linear_scale(axes, "x", BYTES, [1.3 * shown["bytes"].max()], padding=0)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.grid(False, axis="y")
    chart.legend([(name, area_style(colour)) for name, colour, _ in parts])
    return chart


def draw_deadlines(census: Census) -> Chart | None:
    with_ttl = [title for title in census.families["title"] if (census.deadlines["title"] == title).any()]
    if not with_ttl:
        return None
    titles = list(dict.fromkeys([*with_ttl[:_MOST_CURVES // 2], *census.mass_expiries["title"], *with_ttl]))
    styles = {title: numbered_style(number) | {"marker": ""} for number, title in enumerate(titles[:_MOST_CURVES])}
    left_out = f" Drawn: {len(styles)} of {len(titles):,} families." if len(titles) > len(styles) else ""
    chart = Chart("Deadlines behind and ahead",
                  "On the left, the stale memory that is at least so far past its deadline. On the right, the memory "
                  "that will have expired by a given time, if no TTL is renewed. A step there is a mass expiry.",
                  4.6, census.origin + left_out)
    past, ahead = chart.figure.subplots(1, 2, width_ratios=[2, 3])
    past.set(title="Stale memory", xlabel="At least this far past the deadline (log scale)")
    ahead.set(title="Memory that will expire", xlabel="Within this time (log scale)")
    bins = {title: census.deadlines[census.deadlines["title"] == title] for title in styles}
    _draw_curves(past, {title: _stale_beyond(own[own["from_s"] < 0]) for title, own in bins.items()}, styles)
    due = {title: _due_within(own[own["from_s"] >= 0]) for title, own in bins.items()}
    _draw_curves(ahead, due, styles)
    masses = [mass for mass in census.mass_expiries.itertuples() if mass.title in due and len(due[mass.title])]
    for mass in masses:
        curve = due[mass.title]
        ahead.plot(mass.from_s, curve[curve.index < mass.from_s].to_numpy().max(initial=0) + mass.bytes / 2, **_MASS)
    chart.legend([*styles.items(), *[("mass expiry", _MASS)] * bool(masses)])
    return chart


def _due_within(bins: pd.DataFrame) -> pd.Series:
    """The running total at both edges of each bin."""
    total = bins["bytes"].cumsum().to_numpy(float)
    return pd.Series(np.column_stack([total - bins["bytes"].to_numpy(float), total]).ravel(),
                     np.maximum(bins[["from_s", "to_s"]].to_numpy(float).ravel(), _NEAREST))


def _stale_beyond(bins: pd.DataFrame) -> pd.Series:
    mirrored = bins.assign(from_s=-bins["to_s"], to_s=-bins["from_s"]).iloc[::-1]
    return bins["bytes"].sum() - _due_within(mirrored)


def _draw_curves(axes: Axes, curves: dict[str, pd.Series], styles: dict[str, Style]) -> None:
    curves = {title: curve for title, curve in curves.items() if len(curve)}
    right = 1.5 * max([1, *(curve.index[-1] for curve in curves.values())])
    for title, curve in curves.items():
        axes.plot([_NEAREST, *curve.index, right], [curve.iloc[0], *curve, curve.iloc[-1]], **styles[title])
    if not curves:
        axes.text(0.5, 0.5, "None", ha="center", transform=axes.transAxes)
    axes.set(xscale="log", xlim=(_NEAREST, right))
    set_ticks(axes, "x", log_ticks(SECONDS, _NEAREST, right, 7))
    linear_scale(axes, "y", BYTES, [curve.max() for curve in curves.values()])


_KINDS = {"families.png": draw_families, "deadlines.png": draw_deadlines}
FILE_NAMES = tuple(_KINDS)


def draw_all(census: Census) -> list[Picture]:
    return render(lambda: ((name, draw(census)) for name, draw in _KINDS.items()), census.notes)
