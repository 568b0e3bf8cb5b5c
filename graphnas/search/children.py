"""The first stage of a search: propose children, train them, and tell the strategy their rewards."""

import math
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cache
from typing import Any

from graphnas.errors import InputError
from graphnas.search.clock import GRACE, TRAININGS_LEFT, forecast
from graphnas.search.context import CHILD, Search, result_or
from graphnas.search.finals import plan_finals
from graphnas.search.objective import Price
from graphnas.search.records import Trial
from graphnas.search.stopping import Stopper, halving_bars
from graphnas.search.strategies.catalogue import strategy_class
from graphnas.spaces.space import Choice

UNLIMITED_WINDOW = 4096
LARGEST_RESERVE = 0.6
"""The share of a budget that may be held back for the finals."""
WORTH_A_CUT = 60.0
"""Seconds. Unless more than this and half the budget would go unused, a child that does not fit ends the search."""


class OutOfTime(Exception):
    """The winner must start its test now."""


@dataclass(frozen=True)
class Proposal:
    index: int
    choice: Choice
    architecture: str
    seed: int
    price: Price
    bars: dict[int, float]


class Children:
    """Trial i is proposed when exactly the trials up to i − window have been told, in index order.

    So neither the workers nor an interruption can change a proposal, and the clock only decides whether it is run.
    """

    def __init__(self, search: Search) -> None:
        self.search, settings = search, search.settings
        self.objective = search.objective.shortened(settings.child_epochs, settings.child_patience)
        self.price = cache(self.objective.price)
        kind = strategy_class(settings.strategy)
        self.is_thrifty = kind.is_thrifty and settings.thrifty
        self.strategy = kind(search.space, settings.seed, self._cost if self.is_thrifty else None)
        self.window = (settings.window or kind.window) if kind.learns else UNLIMITED_WINDOW
        self.finished = {trial.index: trial for trial in search.logs.trials.read()}
        self.logged = max(self.finished, default=-1) + 1
        self.best = max((t.val_score for t in self.finished.values() if t.val_score is not None), default=None)
        self.told: list[Trial] = []
        self.running: dict[Future[Any], Proposal] = {}
        self.proposed = 0
        self.proposed_seconds = 0.0

    def run(self) -> list[Trial]:
        samples = self.search.settings.samples
        if samples is not None and samples < self.logged:
            raise InputError(f"this search has reached {self.logged} trials, so samples cannot be lowered to {samples}")
        try:
            while self.proposed != samples and (proposal := self._propose()) and self._wait_for_room(proposal):
                self._start(proposal)
            while self.running:
                self._collect()
        except OutOfTime:
            # Those after the last finished child are simply no part of the search.
            for proposal in self.running.values():
                if proposal.index < max(self.finished):
                    self._record_unfinished(proposal)
        finally:
            for future in self.running:
                future.cancel()
        return [self.finished[index] for index in sorted(self.finished)]

    def _cost(self, choice: Choice) -> float:
        price = self.price(self.search.space.describe(choice))
        return math.inf if self._is_too_big(price) else price.seconds

    def _is_too_big(self, price: Price) -> bool:
        return price.bytes > (self.objective.settings.memory_limit or math.inf)

    def _propose(self) -> Proposal | None:
        index, space = self.proposed, self.search.space
        if index >= self.window:
            while index - self.window not in self.finished:
                self._collect()
            self.told.append(self.finished[index - self.window])
            self.strategy.tell(self.told[-1].choice, self.told[-1].val_score)
        choice = self.strategy.ask()
        if choice is None:
            return None
        architecture = space.describe(choice)
        bars = halving_bars(self.told) if self.is_thrifty and choice not in space.portfolio else {}
        seed = self.search.selection_seed(CHILD, index)
        return Proposal(index, choice, architecture, seed, self.price(architecture), bars)

    def _wait_for_room(self, proposal: Proposal) -> bool:
        """Under a budget, a child starts only on a free worker and only if it fits. Returns False if it never will."""
        if self.search.clock.budget is None or proposal.index in self.finished:
            return True
        is_due = proposal.index < max(self.logged, 1)
        while len(self.running) >= self.search.executor.workers or not (is_due or self._fits(proposal)):
            if not self.running:
                return False
            self._collect()
        return True

    def _fits(self, proposal: Proposal) -> bool:
        clock, trials = self.search.clock, list(self.finished.values())
        assert clock.budget is not None
        computed = sum(trial.cost for trial in trials)
        pace = sum(trial.seconds_per_epoch * trial.epochs for trial in trials) / computed if computed else 1.0
        price = proposal.price
        needed = forecast(pace * price.seconds_per_epoch, 0 if self._is_too_big(price) else price.epochs)
        allowed = clock.remaining / TRAININGS_LEFT
        may_be_cut = clock.remaining > max(clock.budget / 2, WORTH_A_CUT)
        reserve = min(plan_finals(self.search, trials).forecast(self.search), LARGEST_RESERVE * clock.budget)
        return (needed <= allowed or may_be_cut) and 0 < min(needed, allowed) <= clock.remaining - reserve

    def _start(self, proposal: Proposal) -> None:
        self.proposed += 1
        self.proposed_seconds += proposal.price.seconds
        cut_after = self.search.settings.cuts.get(proposal.index)
        if logged := self.finished.get(proposal.index):
            if (logged.architecture, logged.choice) != (proposal.architecture, proposal.choice):
                raise InputError(
                    f"{self.search.logs.trials.path} has {logged.architecture} as trial {proposal.index}, but this "
                    f"search proposes {proposal.architecture}; it was edited, or written by another version"
                )
        elif cut_after == 0:
            self._record_unfinished(proposal)
        else:
            stopper = Stopper(proposal.price.epochs, proposal.bars, self.search.clock.deadline, cut_after)
            job = stopper.train, self.objective, proposal.architecture, proposal.seed
            self.running[self.search.submit(proposal.price, *job)] = proposal
            self._collect_done()

    def _collect(self) -> None:
        """Wait for a child to finish."""
        self._show_progress()
        clock = self.search.clock
        keep = -GRACE
        if clock.budget is not None and self.best is not None:
            keep = plan_finals(self.search, list(self.finished.values())).longest_training()
        wait(self.running, clock.timeout(keep), FIRST_COMPLETED)
        if self._collect_done():
            return
        if self.best is None:
            raise InputError(f"no child finished within the budget of {clock.budget:g} s; continue with a larger one")
        raise OutOfTime

    def _collect_done(self) -> bool:
        done = [future for future in self.running if future.done()]
        for future in done:
            proposal = self.running.pop(future)
            outcome, stopper = result_or(future, lambda died: (died, Stopper(0, {})))
            stops = {"rungs": stopper.rungs, "halved": stopper.halved, "cut_at": stopper.cut_at}
            cost = proposal.price.seconds_per_epoch * outcome.epochs
            self._record(proposal, **self.search.row_fields(outcome), **stops, cost=cost)
        return bool(done)

    def _record_unfinished(self, proposal: Proposal) -> None:
        self._record(proposal, status="out_of_time", cut_at=0, elapsed=self.search.clock.elapsed)

    def _record(self, proposal: Proposal, **fields: Any) -> None:
        identity = {name: getattr(proposal, name) for name in ("index", "choice", "architecture", "seed")}
        trial = self.finished[proposal.index] = Trial(**identity, **fields)
        self.search.logs.trials.append(trial)
        if trial.val_score is not None:
            self.best = max(self.best or 0.0, trial.val_score)

    def _show_progress(self) -> None:
        samples = self.search.settings.samples
        waiting = sum(proposal.price.seconds for proposal in self.running.values())
        share = (1 - waiting / self.proposed_seconds) * self.proposed / samples if samples else 0.0
        count = f"{len(self.finished)} of {samples}" if samples else f"{len(self.finished)} tried"
        self.search.meter.show("searching", count, share, self.best)
