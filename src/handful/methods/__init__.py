"""The few-shot methods, by name. Each is imported only when it is asked for."""

from handful.errors import HandfulError
from handful.registry import Registry
from handful.task import Method

METHODS = Registry[type[Method]](
    "method",
    {
        "details": "methods.details:Details",
        "discriminant": "methods.discriminant:Discriminant",
        "fine-tune": "nn.methods.fine_tune:FineTune",
        "prototypes": "methods.prototypes:Prototypes",
        "softmax": "nn.methods.trained_heads:Softmax",
        "cosmax": "nn.methods.trained_heads:Cosmax",
        "arcmax": "nn.methods.trained_heads:Arcmax",
        "metric-softmax": "nn.methods.trained_heads:MetricSoftmax",
        "tat": "nn.methods.tat:TaskAdaptiveTransformation",
        "centroid-alignment": "nn.methods.centroid_alignment:CentroidAlignment",
        "adversarial-alignment": "nn.methods.adversarial_alignment:AdversarialAlignment",
        "no-alignment": "nn.methods.alignment:NoAlignment",
        "baseline": "baselines.baseline:Baseline",
        "baseline++": "baselines.baseline_plus_plus:BaselinePlusPlus",
        "protonet": "baselines.protonet:ProtoNet",
        "matchingnet": "baselines.matchingnet:MatchingNet",
        "relationnet": "baselines.relationnet:RelationNet",
        "maml": "baselines.maml:Maml",
        "tim": "baselines.tim:Tim",
        "laplacian-shot": "baselines.laplacian_shot:LaplacianShot",
    },
)


def parse_method(text: str, *, published: bool = False) -> Method:
    """Build a method from text such as `tat` or `centroid-alignment:blocks=2,steps=80`."""
    name, _, listed = text.partition(":")
    kind = METHODS[name]
    settings = dict(kind.published) if published else {}
    for item in filter(None, listed.split(",")):
        key, equals, value = item.partition("=")
        if not equals:
            raise HandfulError(f"in '{text}', write each setting as name=value")
        settings[key.strip().replace("-", "_")] = value.strip()
    return kind(**settings)
