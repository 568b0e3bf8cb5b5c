"""The recipes from which a search of the extended space starts, on every graph."""

from typing import Any

_PLAIN = {"lr": 0.01, "weight_decay": 5e-4, "dropout": 0.5, "epochs": 200}
_FEW_LABELS = _PLAIN | {"scaling": "unit", "input_dropout": 0.5}
_GRAND = _PLAIN | {"diffusion": "mean", "diffuse": "hidden", "hidden": 32, "node_dropout": 0.5, "epochs": 800}
_MANY_LABELS = _PLAIN | {"scaling": "standard", "norm": "batch", "dropout": 0.2, "weight_decay": 0.0}

PORTFOLIO: dict[str, dict[str, Any]] = {
    "mlp": _PLAIN,
    "gcn": _FEW_LABELS | {"diffusion": "last", "diffuse": "both", "hops": 1, "weight_decay": 1e-4},
    "appnp": _FEW_LABELS | {"diffusion": "ppr"},
    "gated appnp": _FEW_LABELS
    | {"diffusion": "ppr", "scaling": "gated", "hidden": 16, "lr": 0.05, "weight_decay": 5e-3},
    "gpr-gnn": _PLAIN
    | {"diffusion": "learned", "hops": 4, "teleport": 0.5, "scaling": "gated", "input_dropout": 0.35, "hidden": 32},
    "far grand": _GRAND | {"hops": 8, "consistency": 1.0, "draws": 4},
    "near grand": _GRAND | {"hops": 2, "consistency": 0.7, "temperature": 0.3, "dropout": 0.2},
    "quick grand": _GRAND
    | _FEW_LABELS
    | {"diffuse": "logits", "hops": 6, "consistency": 1.0, "weight_decay": 2e-3, "epochs": 400},
    "gcnii": _FEW_LABELS | {"layer": "gcnii", "depth": 8, "hidden": 32, "epochs": 400},
    "sage": _PLAIN | {"layer": "sage", "depth": 1},
    "wide gcn": _MANY_LABELS | {"layer": "gcn", "skip": "linear", "depth": 1, "dropout": 0.5, "input_dropout": 0.5},
    "deep gcn": _MANY_LABELS | {"layer": "gcn", "skip": "linear", "depth": 6, "hidden": 32},
    "residual gat": _MANY_LABELS | {"layer": "gat", "heads": 2, "skip": "linear", "hidden": 32, "depth": 3},
    "residual sage": _MANY_LABELS | {"layer": "sage", "skip": "identity", "depth": 3, "hidden": 32},
}
