"""One untrained model of each timm family, against timm's own pooled output.

python benchmarks/timm_families.py
"""

import re
from copy import deepcopy

import timm
import torch
import torch.nn.functional as F
from measure import record

from handful import HandfulError
from handful.nn.encoders.hub import as_encoder

SMALLEST_FIRST = "test|atto|femto|pico|nano|xxs|tiny|xs|small|[_bsmtg][01](?!\\d)|18|26|50|base"


def smallest(family):
    def rank(name):
        words = SMALLEST_FIRST.split("|")
        return min((words.index(each) for each in words if re.search(each, name)), default=99)

    return min(timm.list_models(module=family), key=rank)


@torch.no_grad()
def verdict(name):
    torch.manual_seed(0)
    model = timm.create_model(name, num_classes=0).eval()
    for parameter in model.parameters():  # so that no norm or layer scale can be skipped unseen
        if parameter.ndim == 1:
            parameter += 0.1 * torch.randn_like(parameter)
    try:
        encoder = as_encoder(deepcopy(model), name, None).eval()
        encoder.tolerates_rounding = False
        encoder.dimensions()
    except HandfulError:
        return "refused"
    pixels = 255 * torch.rand(1, encoder.size, encoder.size, 3)
    if encoder.size != timm.data.resolve_model_data_config(model)["input_size"][-1]:
        model.set_input_size((encoder.size, encoder.size))
    expected = model(encoder.blocks[0][0](pixels))
    found = encoder(pixels)[:, : expected.shape[1]]
    return "agrees" if F.cosine_similarity(found, expected).item() > 0.9999 else "differs"


verdicts = {}
for name in map(smallest, timm.list_modules()):
    verdicts.setdefault(verdict(name), []).append(name)
record("timm_families", timm=timm.__version__, **verdicts)
assert "differs" not in verdicts
