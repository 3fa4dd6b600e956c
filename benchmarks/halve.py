"""Store a finished run's convolutions in half precision, as benchmarks/weights keeps a ResNet.

python benchmarks/halve.py RUN
"""

import sys
from pathlib import Path

from torch import nn

from handful.nn.encoders.loading import read_encoder, write_encoder

run = Path(sys.argv[1])
encoder = read_encoder(run)
for module in encoder.modules():
    if isinstance(module, nn.Conv2d):  # BatchNorm's variances could overflow
        module.half()
write_encoder(encoder, run)
