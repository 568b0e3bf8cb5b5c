"""The recipes from which a search of the extended space starts, on every graph."""

from typing import Any

_PLAIN = {"lr": 0.01, "weight_decay": 5e-4, "dropout": 0.5, "epochs": 200}
_WORDS = _PLAIN | {"scaling": "unit", "input_dropout": 0.5}
_GATED = _PLAIN | {"scaling": "gated", "input_dropout": 0.35, "hidden": 32}
_RESIDUAL = _PLAIN | {"scaling": "standard", "norm": "batch", "skip": "linear", "dropout": 0.2, "weight_decay": 0.0}
_GRAND = _PLAIN | {"diffusion": "mean", "hidden": 32, "node_dropout": 0.5, "consistency": 1.0}
_FULL_GRAND = _GRAND | {"diffuse": "hidden", "epochs": 800}
_QUICK_GRAND = _GRAND | {"diffuse": "logits", "hops": 6, "epochs": 400}

PORTFOLIO: dict[str, dict[str, Any]] = {
    "mlp": _PLAIN,
    "gcn": _WORDS | {"diffusion": "last", "diffuse": "both", "hops": 1, "weight_decay": 1e-4},
    "appnp": _WORDS | {"diffusion": "ppr"},
    "gcnii": _WORDS | {"layer": "gcnii", "depth": 8, "hidden": 32, "epochs": 400},
    "far grand": _FULL_GRAND | {"hops": 8, "draws": 4},
    "near grand": _FULL_GRAND | {"hops": 2, "consistency": 0.7, "temperature": 0.3, "dropout": 0.2},
    "quick grand": _QUICK_GRAND | {"scaling": "unit", "input_dropout": 0.5, "weight_decay": 2e-3},
    "gated grand": _QUICK_GRAND
    | {"scaling": "gated", "hidden": 16, "temperature": 0.3, "lr": 0.05, "weight_decay": 0.02},
    "gpr-gnn": _GATED | {"diffusion": "learned", "hops": 4, "teleport": 0.5},
    "sage": _PLAIN | {"layer": "sage", "depth": 1},
    "wide gcn": _RESIDUAL | {"layer": "gcn", "depth": 1, "dropout": 0.5, "input_dropout": 0.5},
    "deep gcn": _RESIDUAL | {"layer": "gcn", "depth": 6, "hidden": 32},
    "deep sage": _RESIDUAL | {"layer": "sage", "skip": "identity", "depth": 3, "hidden": 32},
    "deep gat": _RESIDUAL | {"layer": "gat", "heads": 2, "depth": 3, "hidden": 32},
}
