from pathlib import Path

from handful.cli.options import Flag
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.model.backbones import with_second_network


def serve(
    path: Path,
    /,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_host: tuple[str, ...] = (),
    thorough: Flag = False,
    backbone: str = DEFAULT_BACKBONE,
) -> None:
    """Sort photos and teach a classifier in the browser, or serve a saved one.

    Args:
        path: A folder of photos or of class folders, new or existing; or a model, read-only.
        host: The address to listen on. There is no login, so keep it to people that you trust.
        port: The port to listen on; 0 takes any free one.
        allow_host: Another name that clients reach this server by, such as a proxy's.
        thorough: For a folder: learn as `fit --thorough` does.
        backbone: For a folder: a timm model's name, or a run from `handful pretrain`.
    """
    from handful.web import server

    server.serve(
        path, host, port, allow_host, with_second_network(backbone) if thorough else backbone
    )
