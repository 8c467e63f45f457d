"""The parts of a report: one HTML page that needs no other file. Plain text is escaped here."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from .pictures.rendering import Picture

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 76rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.6rem; margin-bottom: .2rem; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem; }
p, figcaption { max-width: 60rem; }
.subtitle { font-size: 1.1rem; margin-top: 0; }
.answer { font-size: 1.15rem; white-space: pre-wrap; }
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
table.narrow { width: auto; }
li { max-width: 60rem; }
figure { margin: 2.2rem 0; break-inside: avoid; }
img { width: 100%; max-width: 60rem; }
"""


def page(title: str, body: Iterable[str]) -> str:
    return "\n".join(['<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
                      '<meta name="viewport" content="width=device-width, initial-scale=1">',
                      f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
                      f"<h1>{escape(title)}</h1>", *body, "</body>\n</html>\n"])


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str, kind: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def bullets(texts: Iterable[str]) -> str:
    return "<ul>\n" + "".join(f"<li>{escape(text)}</li>\n" for text in texts) + "</ul>"


def figure(picture: Picture) -> str:
    source = "data:image/png;base64," + b64encode(picture.png).decode("ascii")
    return (f'<figure><img alt="{escape(picture.title)}" src="{source}">\n'
            f"<figcaption>{escape(picture.caption)} ({picture.file_name})</figcaption></figure>")


def plain_table(titles: Sequence[str], rows: Iterable[Sequence[str]], labels: int) -> str:
    """The first `labels` columns are text, and the others figures."""
    def line(tag: str, cells: Sequence[str]) -> str:
        kinds = [' class="label"'] * labels + [""] * len(cells)
        return "<tr>" + "".join(f"<{tag}{kind}>{escape(cell)}</{tag}>" for cell, kind in zip(cells, kinds)) + "</tr>"
    return "\n".join([f'<div class="scroll"><table class="narrow"><thead>{line("th", titles)}</thead><tbody>',
                      *(line("td", row) for row in rows), "</tbody></table></div>"])
