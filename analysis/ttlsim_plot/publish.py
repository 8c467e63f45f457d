"""From a result folder to its pictures and report, written into that folder."""

from contextlib import suppress
from pathlib import Path

from .curves import read_curves
from .errors import Failure
from .groups import read_groups
from .pictures import FILE_NAMES, draw_all
from .report import report_page
from .study import read_study
from .subset import choose_subset

REPORT = "report.html"


def publish(folder: Path) -> tuple[Path, list[str]]:
    """Returns the report's path and the notes for the user. Bad input leaves the folder untouched."""
    study = read_study(folder)
    subset = choose_subset(study)
    curves = read_curves(study, subset)
    groups = read_groups(study, subset)
    pictures = draw_all(study, subset, curves)
    files = {picture.file_name: picture.png for picture in pictures}
    files[REPORT] = report_page(study, groups, pictures).encode("utf-8", errors="replace")
    for name in (*FILE_NAMES, REPORT):
        _replace(folder / name, files.get(name))
    return folder / REPORT, study.notes


def _replace(path: Path, content: bytes | None) -> None:
    """Writes the file whole or not at all. Without content, removes what an earlier call left."""
    partial = path.with_name(path.name + ".partial")
    try:
        partial.unlink(missing_ok=True)
        if content is None:
            path.unlink(missing_ok=True)
        else:
            partial.write_bytes(content)
            partial.replace(path)
    except OSError as error:
        raise Failure(f"cannot {'write' if content else 'remove'} {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
