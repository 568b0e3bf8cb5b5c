"""The recipes from which a search of the extended space starts, on every graph."""

from typing import Any

_TRAINING = {"lr": 0.01, "weight_decay": 5e-4, "dropout": 0.5, "epochs": 200}
_GRAND = _TRAINING | {"diffusion": "mean", "diffuse": "hidden", "hidden": 32, "node_dropout": 0.5, "epochs": 800}
_DEEP = _TRAINING | {"skip": "identity", "norm": "layer", "dropout": 0.2, "weight_decay": 0.0}

PORTFOLIO: dict[str, dict[str, Any]] = {
    "mlp": _TRAINING | {"scaling": "unit"},
    "gcn": _TRAINING | {"scaling": "unit", "diffusion": "last", "diffuse": "both", "hops": 1, "input_dropout": 0.5},
    "appnp": _TRAINING | {"scaling": "unit", "diffusion": "ppr", "input_dropout": 0.5},
    "far grand": _GRAND | {"hops": 8, "consistency": 1.0, "draws": 4},
    "near grand": _GRAND | {"hops": 2, "consistency": 0.7, "temperature": 0.3, "dropout": 0.2},
    "gcnii": _TRAINING | {"layer": "gcnii", "depth": 8, "input_dropout": 0.5, "epochs": 400},
    "residual sage": _DEEP | {"layer": "sage", "depth": 4, "hidden": 32},
}
