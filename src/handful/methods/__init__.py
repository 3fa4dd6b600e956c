"""The few-shot methods, by name. Each is imported only when it is asked for."""

from pkgutil import resolve_name

from handful.errors import HandfulError
from handful.task import Method

METHODS = {
    "discriminant": "discriminant:Discriminant",
    "fine-tune": "fine_tune:FineTune",
    "prototypes": "prototypes:Prototypes",
    "softmax": "finetuned_heads:Softmax",
    "cosmax": "finetuned_heads:Cosmax",
    "arcmax": "finetuned_heads:Arcmax",
    "metric-softmax": "finetuned_heads:MetricSoftmax",
    "tat": "tat:TaskAdaptiveTransformation",
    "centroid-alignment": "centroid_alignment:CentroidAlignment",
    "adversarial-alignment": "adversarial_alignment:AdversarialAlignment",
    "no-alignment": "alignment:NoAlignment",
}


def parse_method(text: str, *, published: bool = False) -> Method:
    """Build a method from text such as `tat` or `centroid-alignment:blocks=2,steps=80`."""
    name, _, listed = text.partition(":")
    if name not in METHODS:
        raise HandfulError(f"unknown method '{name}' (methods: {', '.join(METHODS)})")
    kind: type[Method] = resolve_name(f"{__name__}.{METHODS[name]}")
    settings = dict(kind.published) if published else {}
    for item in filter(None, listed.split(",")):
        key, equals, value = item.partition("=")
        if not equals:
            raise HandfulError(f"in '{text}', write each setting as name=value")
        settings[key.strip().replace("-", "_")] = value.strip()
    return kind(**settings)
