"""Class names as SigLIP 2's text tower places them, among its features of photos."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from handful import cache
from handful.data.parallel import stream
from handful.embedding.weights import SIGLIP, SIGLIP_TOKENIZER, read_tensors
from handful.heads import Floats, unit
from handful.progress import track

CAPTION = "this is a photo of {}."
WORDS = "text.token_embedding.weight"
HEAD_WIDTH, EPSILON = 64, 1e-6


def name_features(names: Sequence[str]) -> list[Floats]:
    """A unit vector for each name. The text tower is loaded only for names that are new."""
    captions = [CAPTION.format(re.sub(r"[\s_-]+", " ", name).lower()) for name in names]
    entries = {each: cache.entry("features", SIGLIP.sha256, each) for each in captions}
    found = {each: content for each, path in entries.items() if (content := cache.read(path))}
    if new := [each for each in entries if each not in found]:
        tower = TextTower(SIGLIP.fetch(), SIGLIP_TOKENIZER.fetch())
        read = track(stream(tower.read, new), "Reading names", len(new), unit=" names")
        for caption, features in zip(new, read, strict=True):
            found[caption] = features.tobytes()
            cache.write(entries[caption], found[caption])
    return [np.frombuffer(found[each], np.float32) for each in captions]


class TextTower:
    """It runs once for each name, so it is not worth a graph of its own."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        from sentencepiece import SentencePieceProcessor  # predicting does without it

        self._tokenizer = SentencePieceProcessor(model_file=str(tokenizer))
        # The table of words is half of the file, and only a few of its rows are read.
        self._words = safe_open(weights, "numpy").get_slice(WORDS)
        self._weights = read_tensors(weights, "text.", without=WORDS)

    def read(self, text: str) -> Floats:
        length, tokenizer = len(self._weights["positional_embedding"]), self._tokenizer
        ids = [*tokenizer.encode(text.encode(errors="replace"))[: length - 1], tokenizer.eos_id()]
        ids += [tokenizer.pad_id()] * (length - len(ids))
        return unit(
            encoded(np.concatenate([self._words[id : id + 1] for id in ids]), self._weights)
        )


def encoded(words: Floats, weights: Mapping[str, Floats]) -> Floats:
    """A transformer's reading of word vectors [T, W], with its weights named as in OpenCLIP."""

    def linear(rows: Floats, name: str) -> Floats:
        return rows @ weights[f"{name}weight"].T + weights[f"{name}bias"]

    def normed(rows: Floats, name: str) -> Floats:
        centred = rows - rows.mean(axis=-1, keepdims=True)
        spread = np.sqrt(rows.var(axis=-1, keepdims=True) + EPSILON)
        return centred / spread * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    rows = words + weights["positional_embedding"]
    for index in range(sum(name.endswith("ln_1.bias") for name in weights)):
        block = f"transformer.resblocks.{index}"
        projected = linear(normed(rows, f"{block}.ln_1"), f"{block}.attn.in_proj_")
        rows = rows + linear(_attended(projected), f"{block}.attn.out_proj.")
        hidden = linear(normed(rows, f"{block}.ln_2"), f"{block}.mlp.c_fc.")
        rows = rows + linear(_gelu(hidden), f"{block}.mlp.c_proj.")
    return linear(normed(rows[-1], "ln_final"), "text_projection.")


def _attended(projected: Floats) -> Floats:
    from scipy.special import softmax  # slow to import

    query, key, value = projected.reshape(len(projected), 3, -1, HEAD_WIDTH).transpose(1, 2, 0, 3)
    mixed = softmax(query @ key.mT / HEAD_WIDTH**0.5, axis=-1) @ value
    return mixed.swapaxes(0, 1).reshape(len(projected), -1)


def _gelu(values: Floats) -> Floats:
    return values * (1 + np.tanh(0.7978846 * values * (1 + 0.044715 * values**2))) / 2
