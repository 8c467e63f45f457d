"""The pictures and the report of a folder that `ttlsim inspect` wrote."""

from .census import MANIFEST, read_census
from .pictures import FILE_NAMES, draw_all
from .report import report_page

__all__ = ["FILE_NAMES", "MANIFEST", "draw_all", "read_census", "report_page"]
