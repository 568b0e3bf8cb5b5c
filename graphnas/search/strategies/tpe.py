"""The tree-structured Parzen estimator (Bergstra et al. 2011), from Optuna."""

from collections.abc import Iterator

import optuna

from graphnas.search.strategies.base import CostOf
from graphnas.search.strategies.guided import Guided
from graphnas.spaces.space import Choice, Space

DRAWS = 3


class Tpe(Guided):
    """Optuna serves as a sampler only: its study lives in memory and holds nothing but the rewards told."""

    def __init__(self, space: Space, seed: int, cost: CostOf | None = None) -> None:
        super().__init__(space, seed, cost)
        sampler = optuna.samplers.TPESampler(n_startup_trials=self.warm_up, seed=int(self.rng.integers(2**32)))
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)  # or it announces the study
        self._study = optuna.create_study(sampler=sampler, direction="maximize")
        optuna.logging.set_verbosity(verbosity)
        self._distributions: dict[str, optuna.distributions.BaseDistribution] = {
            str(position): optuna.distributions.CategoricalDistribution(range(size))
            for position, size in enumerate(self.sizes)
        }

    def tell(self, choice: Choice, reward: float | None) -> None:
        super().tell(choice, reward)
        params = dict(zip(self._distributions, choice, strict=True))
        trial = optuna.trial.create_trial(params=params, distributions=self._distributions, value=self.rewards[choice])
        self._study.add_trial(trial)

    def candidates(self) -> Iterator[Choice]:
        for _ in range(DRAWS):
            trial = self._study.ask(self._distributions)
            choice = tuple(trial.params[name] for name in self._distributions)
            self._study.tell(trial, state=optuna.trial.TrialState.FAIL)  # rewards arrive as new trials
            yield choice
        # TPE has settled on models already tried, and each draw is dear, so look beside the last one.
        while True:
            yield self.mutate(choice)
