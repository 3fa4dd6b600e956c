"""Timing, memory and the result files that the benchmarks share."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
CONV4 = HERE / "weights" / "conv4-arcmax"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def fastest(work, repeats=3):
    """The least of a few timings, and what the work returned."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        timings.append(time.perf_counter() - start)
    return min(timings), result


def process(*command, **environment):
    """The wall time and peak memory of a whole process."""
    with tempfile.NamedTemporaryFile("r") as usage:
        # GNU time, as a child of this process would start with this process's peak memory.
        timed = ["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, command)]
        start = time.perf_counter()
        subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)
        return Cost(time.perf_counter() - start, int(usage.read()) / 1024)


def some(data, pattern, classes, start, stop):
    """A slice of the photos of each of the first class folders that match."""
    folders = sorted(data.glob(pattern))[:classes]
    return [path for each in folders for path in sorted(each.iterdir())[start:stop]]


def copy_classes(paths, root):
    for path in paths:
        (root / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path.parent.name)
    return root


def record(name, **figures):
    """Print figures, and merge them into results/NAME.json."""
    from handful.nn.devices import describe_hardware

    path = HERE / "results" / f"{name}.json"
    figures = json.loads(json.dumps(figures, default=float), parse_float=_four_digits)
    earlier = json.loads(path.read_text()) if path.exists() else {}
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        json.dumps(earlier | {"hardware": describe_hardware()} | figures, indent=1) + "\n"
    )
    for key, value in figures.items():
        print(f"{key}: {value}", flush=True)


def _four_digits(text):
    return float(f"{float(text):.4g}")
