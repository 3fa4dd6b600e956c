"""What a practitioner writes today: logistic regression on a network's output, in float32.

python standard_recipe.py dinov2|siglip2 fit PHOTOS MODEL [QUERIES]
python standard_recipe.py dinov2|siglip2 predict MODEL QUERIES
"""

import pickle
import sys
from functools import cache
from pathlib import Path

import numpy as np
import timm
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from sklearn.linear_model import LogisticRegression


@cache
def dinov2():
    model = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, img_size=224)
    config = timm.data.resolve_model_data_config(model) | {"input_size": (3, 224, 224)}
    return model.eval(), timm.data.create_transform(**config)


@cache
def siglip2():
    weights = {"file": hf_hub_download("timm/ViT-B-16-SigLIP2", "open_clip_model.safetensors")}
    model = timm.create_model(
        "vit_base_patch16_siglip_224.v2_webli", pretrained=True, pretrained_cfg_overlay=weights
    )
    squashed = {"crop_pct": 1, "crop_mode": "squash"}  # as it was trained
    config = timm.data.resolve_model_data_config(model) | squashed
    return model.eval(), timm.data.create_transform(**config)


@torch.inference_mode()
def embed(paths, network, batch=8):
    model, transform = {"dinov2": dinov2, "siglip2": siglip2}[network]()
    features = []
    for start in range(0, len(paths), batch):
        images = [transform(Image.open(path).convert("RGB")) for path in paths[start:][:batch]]
        features.append(model(torch.stack(images)).numpy())
    return np.concatenate(features)


def fit(features, labels):
    return LogisticRegression(max_iter=1000).fit(features, labels)


def files(folder):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


if __name__ == "__main__":
    network, command, source, *rest = sys.argv[1:]
    if command == "fit":
        photos = files(source)
        classifier = fit(embed(photos, network), [path.parent.name for path in photos])
        Path(rest.pop(0)).write_bytes(pickle.dumps(classifier))
    else:
        classifier = pickle.loads(Path(source).read_bytes())
    for queries in map(files, rest):
        for path, label in zip(queries, classifier.predict(embed(queries, network)), strict=True):
            print(path, label, sep=",")
