"""Exact, fast hierarchical clustering of DNA sequences."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dendroseq.errors import DendroseqError

if TYPE_CHECKING:
    from dendroseq.api import cluster
    from dendroseq.pairwise.engines import distances
    from dendroseq.pipeline.finished import load
    from dendroseq.preparing.choices import read
    from dendroseq.trees.linkage import linkage

__version__ = "0.1.0"
__all__ = ["DendroseqError", "cluster", "distances", "linkage", "load", "read"]

# Loaded on first use: every job and every `--help` imports this package.
_MODULES = {
    "cluster": "dendroseq.api",
    "distances": "dendroseq.pairwise.engines",
    "linkage": "dendroseq.trees.linkage",
    "load": "dendroseq.pipeline.finished",
    "read": "dendroseq.preparing.choices",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'dendroseq' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
