"""What expiry costs against what it leaves behind."""

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from ..curves import Curves
from ..sheet import Point
from ..study import Study
from ..subset import Subset
from ..units import BYTES, SHARE
from .chart import Chart, left_out, shortened
from .scales import fitting_scale
from .style import Style, policy_style

FILE_NAME = "cpu-vs-waste.png"
_MOST_LABELLED = 40
_OFFSETS = [(x, y) for rise in (10, 22, 34) for y in (rise, -rise) for x in (11, -11)]  # Nearest first.
_BEST: Style = {"marker": "*", "markersize": 17, "linestyle": "", "color": "black",
                "markerfacecolor": "#f0e442"}

Place = tuple[float, float]


def draw(study: Study, subset: Subset, curves: Curves) -> Chart | None:
    places = {point: (figures["cpu_share"].mean, figures["stale_bytes_mean"].mean)
              for point, figures in study.figures.items() if point.policy in subset.policies
              and figures["cpu_share"].is_known and figures["stale_bytes_mean"].is_known}
    if not places:
        return None
    unknown = [runs[0] for point, runs in study.runs.items()
               if point.policy in subset.policies and point not in places]
    is_labelled = len(places) <= _MOST_LABELLED
    footnote = f"Labels give {', '.join(study.path_names)}." if study.paths and is_labelled else ""
    footnote += " Points are means over replicates." if study.has_replicates else ""
    footnote += left_out(study, unknown, "with CPU or stale memory unknown")
    chart = Chart("CPU against wasted memory",
                  "The CPU spent on active expiry and on any SCAN sweeper, against the mean memory that "
                  "stale keys hold. The lower left is best.", 5.4, footnote.strip())
    axes = chart.figure.add_subplot()
    is_path = study.hints.is_tune or (len(study.paths) == 1 and study.paths[0].is_numeric)
    entries = []
    for policy in subset.policies:
        own = [places[point] for point in study.points_of(policy) if point in places]
        if not own:
            continue
        # Hollow markers let policies that coincide show through each other.
        style = policy_style(subset, policy) | {"markerfacecolor": "none", "markeredgewidth": 1.6,
                                                "markersize": 8, "linewidth": 1}
        if not is_path:
            style["linestyle"] = ""
        dense = {} if is_labelled else {"markersize": 4, "markeredgewidth": 0.8}
        axes.plot(*zip(*(sorted(own) if study.hints.is_tune else own)), **style | dense)
        entries.append((policy, style))
    first = next(iter(study.runs))
    if study.hints.is_tune and first in places:
        axes.plot(*places[first], **_BEST)
        entries.append((f"best found: {study.describe(first.values) or first.policy}", _BEST))
    fitting_scale(axes, "x", SHARE, "Expiry and SCAN CPU, of one core", [x for x, _ in places.values()])
    fitting_scale(axes, "y", BYTES, "Mean stale memory", [y for _, y in places.values()])
    chart.legend(entries)
    if is_labelled:
        _label_places(axes, _labels(study, places))
    return chart


def _labels(study: Study, places: dict[Point, Place]) -> dict[Place, str]:
    names: dict[Place, list[str]] = {}
    for point, place in places.items():
        name = ", ".join(path.labels[value] for path, value in zip(study.paths, point.values))
        names.setdefault(place, []).append(name or point.policy)
    return {place: shortened(" / ".join(dict.fromkeys(own)), 36) for place, own in names.items()}


def _label_places(axes: Axes, labels: dict[Place, str]) -> None:
    """Tries each side of a point, and leaves out a label that would cover another label or a point."""
    axes.figure.draw_without_rendering()
    spots = axes.transData.transform(list(labels))
    taken: list[Bbox] = []
    for place, label in labels.items():
        for x, y in _OFFSETS:
            alignment = {"ha": "left" if x > 0 else "right", "va": "center"}
            text = axes.annotate(label, place, (x, y), textcoords="offset points", fontsize=8.5,
                                 color="#333333", in_layout=False, **alignment)
            box = text.get_window_extent()
            fits = axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max)
            if fits and not box.padded(6).count_contains(spots) and not box.count_overlaps(taken):
                taken.append(box.padded(2))
                axes.annotate("", place, (x, y), textcoords="offset points", in_layout=False,
                              arrowprops={"arrowstyle": "-", "color": "#999999", "shrinkA": 1, "shrinkB": 4})
                break
            text.remove()
