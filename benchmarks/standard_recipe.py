"""What a practitioner writes today: DINOv2's class token and logistic regression.

python standard_recipe.py fit PHOTOS MODEL [QUERIES]
python standard_recipe.py predict MODEL QUERIES
"""

import pickle
import sys
from functools import cache
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression


@cache
def network():
    model = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, img_size=224)
    config = timm.data.resolve_model_data_config(model) | {"input_size": (3, 224, 224)}
    return model.eval(), timm.data.create_transform(**config)


@torch.inference_mode()
def embed(paths, batch=8):
    model, transform = network()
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
    command, source, *rest = sys.argv[1:]
    if command == "fit":
        photos = files(source)
        classifier = fit(embed(photos), [path.parent.name for path in photos])
        Path(rest.pop(0)).write_bytes(pickle.dumps(classifier))
    else:
        classifier = pickle.loads(Path(source).read_bytes())
    for queries in map(files, rest):
        for path, label in zip(queries, classifier.predict(embed(queries)), strict=True):
            print(path, label, sep=",")
