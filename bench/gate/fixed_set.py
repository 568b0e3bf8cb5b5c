"""What the gate trains and times. There is no search: rounding can change its winner, and so its every score."""

import os
from pathlib import Path

from bench.cases import Case
from graphnas.training.settings import TrainSettings

GENERATED, REAL = "synthetic", "cora"
SEEDS = range(12)

# High learning rates, since a model that has converged varies far less from seed to seed.
MODELS = {
    "gcn": "gcn,hidden=32,lr=0.1,weight_decay=0.0001",
    "gat": "gat,lr=0.05",
    "appnp": "appnp,hidden=32,lr=0.1,weight_decay=0.0002",
    "arma": "arma,lr=0.03",
    "hgcn": "hgcn,hidden=16,dropout=0.3",
    "macro": "first_order,cos,sum,concat,2,16,elu,first_order,gene-linear,sum,avg,1,8,identity,"
    "lr=0.04,dropout=0.2,weight_decay=0.0001",
    "cell": "1,gat_2,2,gcn,1,sage,2,sgc,add,tanh,hidden=16,lr=0.03,dropout=0.2",
    "extended": "extended,layer=gcnii,depth=2,hidden=32,scaling=unit,diffusion=ppr,hops=4,consistency=0.3,"
    "lr=0.03,dropout=0.2",
}
TIMED = {
    "macro": "first_order,gene-linear,max,concat,2,16,elu,first_order,cos,sum,avg,1,8,identity,"
    "lr=0.08,dropout=0.1,weight_decay=0.00001",
    "cell": "1,gat_2,2,cheb,1,sage,3,arma,concat,relu,hidden=8,lr=0.05,dropout=0.3",
    "gcn": "first_order,gcn,sum,concat,1,64,relu,first_order,gcn,sum,avg,1,8,identity",
    "gat": "first_order,gat,sum,concat,8,8,elu,first_order,gat,sum,avg,1,8,identity",
}
_EXACT = TrainSettings(epochs=40)
_SAMPLED = TrainSettings(epochs=10, estimator="cvd", preprocess=True, batch_size=256)


def datasets() -> list[str]:
    """The real graph counts only where a folder is named for it, so that the gate runs offline too."""
    folder = os.environ.get("GRAPHNAS_DATA")
    return [GENERATED, REAL] if folder and Path(folder).is_dir() else [GENERATED]


def scored_cases(data: str) -> list[Case]:
    def case(method: str, split: str, settings: TrainSettings = _EXACT, variant: str = "") -> Case:
        return Case(
            experiment="gate",
            data=data,
            split=split,
            method=method,
            variant=variant,
            model=MODELS[method],
            seeds=SEEDS,
            settings=settings,
        )

    if data == REAL:
        return [case(method, "semi") for method in ("gcn", "gat", "appnp")]
    return [*(case(method, "sup") for method in MODELS), case("gcn", "sup", _SAMPLED, "by CVD")]
