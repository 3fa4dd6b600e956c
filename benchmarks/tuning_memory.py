"""The peak memory of a benchmark that tunes, run until its store of base activations is full.

python benchmarks/tuning_memory.py MINI_IMAGENET
"""

import sys
from pathlib import Path

from measure import CONV4, process, record

TARGET_MEGABYTES = 4000

handful = Path(sys.executable).with_name("handful")
options = ["--method", "centroid-alignment", "--average", "--episodes", 150]
cost = process(handful, "benchmark", sys.argv[1], "--backbone", CONV4, *options)
record("tuning_memory", megabytes=cost.megabytes, target_megabytes=TARGET_MEGABYTES)
