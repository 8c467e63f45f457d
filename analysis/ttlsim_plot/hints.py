"""What study.json and scenario.json add to the CSV files. Both are optional."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import BadInput

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Hints:
    is_tune: bool
    unit_names: dict[str, str]
    planned_runs: int
    description: str


def read_hints(folder: Path, notes: list[str]) -> Hints:
    manifest = _read_object(folder / "study.json", notes)
    version = manifest.get("format_version", FORMAT_VERSION)
    if not isinstance(version, (int, float)) or version > FORMAT_VERSION:
        raise BadInput(f"{folder / 'study.json'}: format_version is {version!r}, and this ttlsim-plot reads "
                       f"{FORMAT_VERSION}; use the ttlsim-plot that came with the ttlsim that wrote it")
    varied, runs = manifest.get("varied"), manifest.get("runs")
    axes = [axis for axis in varied if isinstance(axis, dict)] if isinstance(varied, list) else []
    description = _read_object(folder / "scenario.json", notes).get("description")
    return Hints(is_tune=manifest.get("kind") == "tune",
                 unit_names={str(axis.get("path")): str(axis.get("unit")) for axis in axes},
                 planned_runs=runs if isinstance(runs, int) else 0,
                 description=description if isinstance(description, str) else "")


def _read_object(path: Path, notes: list[str]) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        notes.append(f"{path.name} is ignored, because it cannot be read: {error}")
        return {}
    return content if isinstance(content, dict) else {}
