"""Our baselines, set up as the peer has them. Importing this does not load PyG."""

from collections.abc import Mapping
from typing import Any

from baselines import catalogue
from baselines.baseline import Baseline
from graphnas.spaces.cell import HYPER_PARAMETERS
from graphnas.spaces.tokens import one_of

AS_IN_PYG: dict[str, str] = {
    "gcn": "bias=true,decay_all=true",
    "gat": "",
    "arma": "activation=relu,output_stacks=2,skip_dropout=0,decay_all=true",
    "appnp": "bias=true,decay_all=true",
}


def like_pyg(name: str, settings: Mapping[str, Any]) -> Baseline:
    """The baseline as the peer has it, with biases and with L2 on everything, at these values of the paper's grid."""
    chosen = {decision.name: settings[decision.name] for decision in HYPER_PARAMETERS}
    if name == "arma":
        chosen["input_dropout"] = chosen["dropout"]
    return catalogue.parse(f"{name},{AS_IN_PYG[one_of(name, AS_IN_PYG, 'baseline of the peer')]}", **chosen)
