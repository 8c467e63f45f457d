"""report.html: one page that needs no other file."""

from base64 import b64encode
from html import escape

from .groups import Groups
from .pictures import Picture
from .study import Study
from .tables import groups_table, summary_table

_MOST_NAMED = 8
_LONG_TABLE = 24  # More rows than this would bury the pictures, so those come first.

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 76rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.6rem; margin-bottom: .2rem; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem; }
p, figcaption { max-width: 60rem; }
.subtitle { font-size: 1.1rem; margin-top: 0; }
.key, figcaption, small { color: #555; }
.key { font-size: .88rem; }
.warning, .note { padding: .5rem .8rem; border-left: 4px solid #0072b2; background: #eef5fa; }
.warning { border-color: #d55e00; background: #fdf2e9; }
.climbing { color: #a34700; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; width: 100%; }
th, td { padding: .3rem .5rem; text-align: right; }
th { vertical-align: bottom; }
td { white-space: nowrap; vertical-align: top; border-top: 1px solid #ddd; }
.label { text-align: left; }
td.label { white-space: pre-wrap; min-width: 5.5rem; max-width: 18rem; }
.family { text-align: center; background: #eee; border-left: 6px solid #fff; }
small { display: block; }
figure { margin: 2.2rem 0; break-inside: avoid; }
img { width: 100%; max-width: 60rem; }
"""

_TABLE_KEY = ("Figures are means over the time after the warm-up, unless named otherwise. A stale key is "
              "past its deadline and still in memory; its residency is the time from deadline to removal. "
              "CPU is active expiry plus any SCAN sweeper, as a share of one core. "
              "“>” marks a lower bound: keys were still there when a run ended. “–” is unknown.")


def report_page(study: Study, groups: Groups, pictures: list[Picture]) -> str:
    title = escape(f"ttlsim report: {study.folder.resolve().name}")
    body = [f"<h1>{title}</h1>"]
    if study.hints.description:
        body.append(_paragraph(study.hints.description, "subtitle"))
    body.append(_paragraph(_contents(study), "key"))
    if warning := _climbing_warning(study):
        body.append(_paragraph(warning, "warning"))
    body += [_paragraph(note, "note") for note in study.notes]
    summary = []
    if study.runs:
        replicates = " Replicates are averaged, and ± is their 95% interval." if study.has_replicates else ""
        summary = ["<h2>Summary</h2>", summary_table(study), _paragraph(_TABLE_KEY + replicates, "key")]
    figures = [_figure(picture) for picture in pictures]
    body += summary + figures if len(study.runs) <= _LONG_TABLE else figures + summary
    if groups:
        body += ["<h2>By group of keys</h2>", groups_table(study, groups)]
        if len({point for point, _ in groups}) < len(study.runs):
            body.append(_paragraph("This is a selection; groups.csv has every run.", "key"))
    return "\n".join(['<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
                      '<meta name="viewport" content="width=device-width, initial-scale=1">',
                      f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
                      *body, "</body>\n</html>\n"])


def _paragraph(text: str, kind: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _figure(picture: Picture) -> str:
    source = "data:image/png;base64," + b64encode(picture.png).decode("ascii")
    return (f'<figure><img alt="{escape(picture.title)}" src="{source}">\n'
            f"<figcaption>{escape(picture.caption)} ({picture.file_name})</figcaption></figure>")


def _contents(study: Study) -> str:
    runs, policies = study.run_count, len(study.policies)
    text = f"{runs:,} {'run' if runs == 1 else 'runs'} of {policies:,} polic{'y' if policies == 1 else 'ies'}"
    if study.hints.is_tune and study.runs:
        best = study.name_of(next(iter(study.runs)))
        return f"{text}: the trade-off that ttlsim tune found. The best that it found is {best}."
    return f"{text}, varying {', '.join(study.path_names)}." if study.paths else f"{text}."


def _climbing_warning(study: Study) -> str:
    points = [point for point, figures in study.figures.items() if figures["stale_keys_climbing"].mean > 0]
    if not points:
        return ""
    names = []
    for policy in dict.fromkeys(point.policy for point in points):
        own = [point for point in points if point.policy == policy]
        names.append(study.name_of(own[0]) if len(own) == 1 else f"{policy} (at {len(own):,} points)")
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return (f"Warning: stale keys are still climbing at the end under {', '.join(names[:_MOST_NAMED])}{rest}"
            ". Those figures describe a transient, not a steady state; "
            "a longer duration shows where it leads.")
