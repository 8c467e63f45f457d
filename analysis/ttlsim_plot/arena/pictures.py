"""The ranking, and each workload's wasted memory against its CPU."""

import re
from collections.abc import Iterator
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.transforms import blended_transform_factory

from ..pictures.chart import Chart, shortened
from ..pictures.labels import label_places
from ..pictures.rendering import Picture, render
from ..pictures.scales import fitting_scale, set_ticks
from ..pictures.style import UNSETTLED, UNSETTLED_ENTRY, Style, area_style, numbered_style
from ..units import BYTES, SHARE
from .contest import Contest, Entry, Standing

_BETTER, _WORSE = "#0072b2", "#d55e00"
_BASELINE: Style = {"color": "black", "marker": "o", "linewidth": 2, "zorder": 3}
_RELEASE: Style = {"color": "#bdbdbd", "marker": "o", "linewidth": 0.9, "zorder": 1}
_DEFAULT: Style = {"color": "#555555", "marker": "o", "linestyle": "", "markersize": 8, "markerfacecolor": "#555555"}
_VARIANT: Style = _DEFAULT | {"markersize": 4, "markerfacecolor": "white"}


def draw_all(contest: Contest) -> list[Picture]:
    return render(lambda: _charts(contest), contest.notes)


def _charts(contest: Contest) -> Iterator[tuple[str, Chart | None]]:
    yield "ranking.png", draw_ranking(contest)
    stems: list[str] = []
    for workload in contest.entries:
        stem = re.sub(r"[^\w-]", "_", workload, flags=re.ASCII)[:100]
        while stem in stems:
            stem += "_"
        stems.append(stem)
        yield f"{stem}.waste-vs-cpu.png", draw_workload(contest, workload)


def _entrants(contest: Contest) -> list[Standing]:
    """A reference pays for nothing, so it would only stretch the axes."""
    return [standing for standing in contest.ranking if standing.ratios and standing.origin != "reference"]


def draw_ranking(contest: Contest) -> Chart | None:
    rows: dict[float, Standing] = {}
    headings: dict[float, str] = {}
    for kind, standings in groupby(_entrants(contest), key=lambda standing: standing.kind):
        top = len(rows) + 1.4 * len(headings)
        headings[top] = kind
        rows |= {top + place: standing for place, standing in enumerate(standings, 1)}
    if not rows:
        return None
    workloads = f"{len(contest.descriptions):,} workload{'s' * (len(contest.descriptions) != 1)}"
    chart = Chart(f"Expiry designs compared with {contest.baseline}, over {workloads}",
                  "The ranking as a picture. A bar to the left is better.", 1.3 + 0.235 * max(rows),
                  f"Each figure is a ratio to {contest.baseline} (a geometric mean over the "
                  "workloads). Each column has its own log scale. A > means that the true figure is higher. "
                  "The figures are simulated, and the prices of index operations are assumed.")
    count = len(next(iter(rows.values())).ratios)
    panels = chart.figure.subplots(1, count)
    # The overall figure is the last in the table, and the first here.
    for axes, column in zip(panels, [-1, *range(-count, -1)]):
        title = contest.titles[column]
        axes.set_title(title[0].upper() + title[1:], loc="center", fontweight="bold")
        _draw_ratios(axes, rows, column)
        for place in headings:
            axes.axhspan(place - 0.5, place + 0.45, color="white", zorder=3)
    set_ticks(panels[0], "y", {place: shortened(standing.policy, 30) for place, standing in rows.items()})
    for label, standing in zip(panels[0].get_yticklabels(), rows.values()):
        label.set_fontweight("bold" if standing.policy == contest.baseline else "normal")
    beside_rows = blended_transform_factory(chart.figure.transFigure, panels[0].transData)
    for place, kind in headings.items():
        chart.figure.text(0.005, place, kind, transform=beside_rows, va="center", style="italic", color="#444444",
                          in_layout=False)
    chart.legend([(f"better than {contest.baseline}", area_style(_BETTER)), ("worse", area_style(_WORSE))])
    return chart


def _draw_ratios(axes: Axes, rows: dict[float, Standing], column: int) -> None:
    ratios = [standing.ratios[column].mean for standing in rows.values()]
    axes.barh(list(rows), [ratio - 1 for ratio in ratios], left=1, height=0.68,
              color=[_BETTER if ratio < 1 else _WORSE for ratio in ratios])
    for (place, standing), ratio in zip(rows.items(), ratios):
        # The figure goes on the side that its bar leaves free.
        side = 1 if ratio < 1 else -1
        axes.annotate(standing.cells[column], (1, place), (4 * side, 0), textcoords="offset points", va="center",
                      ha="left" if side > 0 else "right", fontsize=8.5)
    reach = 1.1 * max(4, *ratios, *(1 / ratio for ratio in ratios))
    axes.set(xscale="log", xlim=(1 / reach, reach), ylim=(max(rows) + 0.6, -0.5))
    axes.axvline(1, color="#555555", linewidth=0.8)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    axes.tick_params(length=0)
    for side_name in "xy":
        set_ticks(axes, side_name, {})


def draw_workload(contest: Contest, workload: str) -> Chart | None:
    entries = contest.entries[workload]
    styles = _styles(contest)
    drawn = {policy: entries[policy] for policy in styles if policy in entries}
    if not drawn:
        return None
    absent = [standing.policy for standing in contest.ranking if standing.policy not in entries]
    footnote = "Wasted memory is stale keys, the expiry index and superseded copies. The lower left is best."
    footnote += f" These cannot run this workload: {', '.join(absent)}." if absent else ""
    chart = Chart(f"{shortened(workload, 50)}: wasted memory against CPU",
                  "Each curve joins the runs of one policy over the values of its main setting.", 6.4, footnote)
    axes = chart.figure.add_subplot(title=shortened(contest.descriptions.get(workload, ""), 120))
    labels = []
    for policy, own in drawn.items():
        style = styles[policy]
        curve = sorted(own, key=lambda entry: entry.waste)
        axes.plot(*zip(*map(_place, curve)), **_VARIANT | {"linestyle": "-"} | style)
        for default in (entry for entry in own if not entry.variant):
            axes.plot(*_place(default), **style | {"markersize": 5 if style is _RELEASE else 8})
            labels += [(_place(default), shortened(policy, 30), style["color"])] * (style is not _RELEASE)
    everything = [entry for own in drawn.values() for entry in own]
    if unsettled := [_place(entry) for entry in everything if entry.is_unsettled]:
        axes.plot(*zip(*unsettled), **UNSETTLED)
    fitting_scale(axes, "x", SHARE, "Total CPU, as a share of one core", [entry.cpu for entry in everything],
                  is_log=True)
    fitting_scale(axes, "y", BYTES, "Wasted memory", [entry.waste for entry in everything], is_log=True)
    legend = [(_with_variants(policy, own), styles[policy]) for policy, own in drawn.items()
              if styles[policy] is not _RELEASE]
    legend += [("other releases of Redis and Valkey", _RELEASE)] * (len(legend) < len(drawn))
    chart.legend([*legend, ("default settings", _DEFAULT), ("another value of the main setting", _VARIANT),
                  *[UNSETTLED_ENTRY] * bool(unsettled)])
    label_places(axes, labels)
    return chart


def _place(entry: Entry) -> tuple[float, float]:
    return entry.cpu, entry.waste


def _styles(contest: Contest) -> dict[str, Style]:
    """In the order of the ranking. Where there are many releases, they are grey and have no labels."""
    others = [standing for standing in _entrants(contest) if standing.policy != contest.baseline]
    releases = [standing.policy for standing in others if standing.origin == "server"]
    grey = releases if len(releases) > 3 else []
    coloured = [standing.policy for standing in others if standing.policy not in grey]
    return ({contest.baseline: _BASELINE}
            | {policy: numbered_style(number) | {"linestyle": "-", "linewidth": 1.1}
               for number, policy in enumerate(coloured)} | dict.fromkeys(grey, _RELEASE))


def _with_variants(policy: str, entries: list[Entry]) -> str:
    variants = [entry.variant.partition("=") for entry in entries if entry.variant]
    return f"{policy} ({variants[0][0]} {', '.join(value for _, _, value in variants)})" if variants else policy
