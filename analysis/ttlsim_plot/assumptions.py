"""What a study's figures rest on, from its scenario and from the model's own limits."""

import json
from typing import Any

from .study import MEASURED, Study
from .units import SECONDS, read_amount

_MOST_LISTED = 24
_IDLE: tuple[object, ...] = (0, "0s", "none", [], {})  # A field with such a value does nothing.
_TELLING_SETTINGS = ("hz", "active_expire_effort", "cluster_slots", "allocator", "maxmemory", "scan_rate",
                     "delete_cost")


def assumptions(study: Study) -> list[str]:
    scenario = study.hints.scenario
    lines = [_run_length(study)] if scenario else ["The folder has no scenario.json, so its workload is not known."]
    if isinstance(workload := scenario.get("workload"), dict):
        lines += [f"The group {name} has {_spelt(fields)}." for name, fields in list(workload.items())[:_MOST_LISTED]
                  if isinstance(fields, dict)]
    if isinstance(trace := scenario.get("trace"), dict):
        lines.append(f"The requests are a trace, with {_spelt(trace)}. The server starts empty.")
    for policy in study.policies[:_MOST_LISTED]:
        settings = study.hints.settings_of(policy)
        names = [*_TELLING_SETTINGS, *(["maxmemory_policy"] if settings.get("maxmemory") else [])]
        own = {name: settings[name] for name in names
               if name in settings and f"settings.{name}" not in study.path_names}
        if own:
            lines.append(f"{policy} has {_spelt(own)}.")
    if study.paths:
        lines.append(f"The study varies {', '.join(study.path_names)}.")
    if scales := [figures["scale"].mean for figures in study.figures.values() if figures["scale"].mean > 1]:
        lines.append(f"Runs were scaled down by up to {max(scales):,.0f}, and their figures scaled back to full size.")
    if any(policy != MEASURED for policy in study.policies):
        lines += ["Memory is how much used_memory exceeds that of an empty server. It leaves out "
                  "fragmentation, clients' buffers and replication.",
                  "CPU, pauses and waits follow from machine costs such as delete_cost, which `ttlsim calibrate` "
                  "measures on your own machine. Waits leave out the network and each command's own time."]
    return lines + (["scenario.json has every field and setting."] if scenario else [])


def _run_length(study: Study) -> str:
    duration, warm_up = (read_amount(study.hints.scenario.get(name), SECONDS) for name in ("duration", "warmup"))
    text = f"Each run lasts {SECONDS.show(duration)}" if duration else "Each run lasts as long as its requests"
    text += f", and its first {SECONDS.show(warm_up)} are not measured." if warm_up else ", and all of it is measured."
    return text + (f" It ran in ttlsim {study.hints.program_version}." if study.hints.program_version else "")


def _spelt(fields: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)[:200]}"
                     for name, value in fields.items() if value not in _IDLE)
