"""Waste, residency and CPU along one varied path."""

import math

import numpy as np
from matplotlib.axes import Axes

from ..curves import Curves
from ..estimates import Estimate
from ..study import Study
from ..subset import Subset, spread
from ..units import BYTES, SECONDS, SHARE
from ..varied import VariedPath
from .chart import Chart, shortened
from .scales import fitting_scale, linear_ticks, log_ticks, set_ticks
from .style import Style, policy_style

FILE_NAME = "sweep-line.png"
_PANELS = (("stale_bytes_mean", "Mean stale memory", BYTES), ("residency_p99_s", "p99 residency", SECONDS),
           ("cpu_share", "CPU, of one core", SHARE))
_LOWER_BOUND: Style = {"marker": "^", "markersize": 7, "linestyle": ""}
_MOST_TICKS = 12


def draw(study: Study, subset: Subset, curves: Curves) -> Chart | None:
    if len(study.paths) != 1 or study.hints.is_tune:
        return None
    path = study.paths[0]
    points = {policy: study.points_of(policy) for policy in subset.policies}
    drawn = [study.figures[point] for own in points.values() for point in own]
    panels = [panel for panel in _PANELS if any(figures[panel[0]].is_known for figures in drawn)]
    if not panels:
        return None
    footnote = "Points are means over replicates." if study.has_replicates else "One run per point."
    if any(figures["stale_bytes_mean"].margin >= 0 for figures in drawn):
        footnote += f" {'Bands' if path.is_numeric else 'Bars'} are 95% intervals."
    chart = Chart(f"The effect of {shortened(path.name, 70)}",
                  f"How each policy responds to {path.name}. A policy that lacks a varied setting is flat.",
                  1.2 + 2.4 * len(panels), footnote)
    column_of_axes = chart.figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (column, title, unit) in zip(column_of_axes, panels):
        for index, (policy, own) in enumerate(points.items()):
            # Categories have no order to draw a line along, so their policies stand side by side.
            shift = 0.5 * ((index + 0.5) / len(points) - 0.5)
            places = [float(point.values[0]) if path.is_numeric else path.rank[point.values[0]] + shift
                      for point in own]
            _draw_policy(axes, places, [study.figures[point][column] for point in own],
                         policy_style(subset, policy), path.is_numeric)
        fitting_scale(axes, "y", unit, title, [figures[column].mean for figures in drawn],
                      [figures[column].mean + figures[column].margin for figures in drawn])
    _scale_path(column_of_axes[-1], path)
    chart.figure.align_ylabels()
    entries = [(policy, policy_style(subset, policy) | ({} if path.is_numeric else {"linestyle": ""}))
               for policy in points]
    if any(figures["residency_p99_s"].is_lower_bound and figures["residency_p99_s"].is_known
           for figures in drawn):
        entries.append(("lower bound: p99 not reached",
                        _LOWER_BOUND | {"color": "#555", "markerfacecolor": "#555"}))
    chart.legend(entries)
    return chart


def _draw_policy(axes: Axes, places: list[float], estimates: list[Estimate], style: Style,
                 is_line: bool) -> None:
    means = np.array([math.nan if each.is_lower_bound else each.mean for each in estimates])
    margins = np.array([each.margin for each in estimates])
    axes.plot(places, means, markerfacecolor="none", markevery=max(1, len(places) // 25) if is_line else 1,
              **style | ({} if is_line else {"linestyle": ""}))
    if not np.isnan(margins).all():
        low, high = np.maximum(means - margins, 0), means + margins
        if is_line and len(places) > 1:
            axes.fill_between(places, low, high, color=style["color"], alpha=0.2, linewidth=0)
        else:
            axes.vlines(places, low, high, color=style["color"])
    bounds = [(place, each.mean) for place, each in zip(places, estimates) if each.is_lower_bound]
    if bounds:
        axes.plot(*zip(*bounds), color=style["color"], **_LOWER_BOUND)


def _scale_path(axes: Axes, path: VariedPath) -> None:
    axes.set_xlabel(shortened(path.name, 100) + (" (log scale)" if path.is_geometric else ""))
    if not path.is_numeric:
        shown = spread(path.values, _MOST_TICKS)
        set_ticks(axes, "x", {path.rank[value]: shortened(path.labels[value], 36) for value in shown})
        axes.set_xlim(-0.5, len(path.values) - 0.5)
        if max(len(path.labels[value]) for value in shown) * len(shown) > 100:
            for label in axes.get_xticklabels():
                label.set(rotation=25, ha="right", rotation_mode="anchor")
        return
    if path.is_geometric:
        axes.set_xscale("log")
    numbers = [float(value) for value in path.values]
    gaps = np.diff(np.log(numbers) if path.is_geometric else numbers)
    if len(numbers) <= _MOST_TICKS and (gaps >= gaps.sum() / 16).all():
        set_ticks(axes, "x", {float(value): path.labels[value] for value in path.values})
    else:
        ticks = log_ticks if path.is_geometric else linear_ticks
        set_ticks(axes, "x", ticks(path.unit, numbers[0], numbers[-1], 10))
