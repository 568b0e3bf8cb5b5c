"""VR-GCN's experiments (Chen, Zhu and Song 2018), on a two-layer GCN. A row's method is its estimator."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from bench.cases import Case, parse
from bench.experiments.estimators.curves import Curve, DropoutLast
from bench.experiments.estimators.names import FULL_BATCH, METHODS, NO_DROPOUT, ORDERS, PROBE, estimator_settings
from bench.experiments.estimators.probes import Probe
from bench.profile import Data, Profile, Section, SplitName
from graphnas.training.settings import TrainSettings

_GCN = "first_order,gcn,sum,concat,1,32,relu,first_order,gcn,sum,avg,1,8,identity"
_ORDER_FANOUT = 20


class Settings(Section):
    """`seeds` are for the curves with dropout. A probe freezes a trained model and takes `draws` samples."""

    columns: list[tuple[Data, SplitName]]
    no_dropout_seeds: NonNegativeInt
    order_seeds: NonNegativeInt
    probe_seeds: NonNegativeInt
    draws: int = Field(default=1000, ge=2, le=100_000)
    full_batch_epochs: PositiveInt = 200
    lr: PositiveFloat = 0.01
    dropout: float = Field(default=0.5, gt=0, lt=1)
    weight_decay: float = Field(default=5e-4, ge=0)


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for data, split in settings.columns:
        yield from _column(settings.at(data, split), data, split, profile.seed)


def _column(settings: Settings, data: str, split: str, first_seed: int) -> Iterator[Case]:
    limits = TrainSettings(epochs=settings.epochs, patience=settings.patience)

    def case(kind: type[Case], method: str, variant: str, seeds: int, how: dict[str, Any], **fields: Any) -> Case:
        dropout = 0 if variant.endswith(NO_DROPOUT) else settings.dropout
        return kind(
            experiment="estimators",
            data=data,
            split=split,
            method=method,
            variant=variant,
            model=parse(_GCN, lr=settings.lr, dropout=dropout, weight_decay=settings.weight_decay).description,
            seeds=range(first_seed, first_seed + seeds),
            settings=limits.model_copy(update=how),
            **fields,
        )

    for method in METHODS:
        if method != FULL_BATCH:
            yield case(Curve, method, "", settings.seeds, estimator_settings(method))
            yield case(Curve, method, NO_DROPOUT, settings.no_dropout_seeds, estimator_settings(method))
    if split != "semi":  # so few labels make one batch anyway
        yield case(Curve, FULL_BATCH, "", settings.seeds, {"estimator": "exact", "epochs": settings.full_batch_epochs})
    for order, method in zip(ORDERS, ("ns", "ns+pp"), strict=True):
        yield case(DropoutLast, order, "", settings.order_seeds, estimator_settings(method) | {"fanout": _ORDER_FANOUT})
    for method, variant in (("cv+pp", f"{PROBE}, {NO_DROPOUT}"), ("cv+pp", PROBE), ("cvd+pp", PROBE)):
        yield case(Probe, method, variant, settings.probe_seeds, estimator_settings(method), draws=settings.draws)
