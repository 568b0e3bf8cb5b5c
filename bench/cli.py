"""The entry point of `graphnas-bench`. Commands import the harness when they run, so that `--help` is instant."""

import gc
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bench import console
from graphnas.cli import options, shell

if TYPE_CHECKING:
    from bench.campaign import Campaign
    from bench.cases import Case

Out = Annotated[Path, Option(metavar="DIR", help="Rows, tables and plots go here. A rerun continues them.")]
DryRun = Annotated[bool, Option("--dry-run", help="Print the plan and its time estimate, and stop.")]
Folders = Annotated[list[Path], Argument(metavar="DIR...", help="Results folders, whose rows are merged.")]
Into = Annotated[Path | None, Option("--out", metavar="DIR", help="Where to write.  [default: the first folder]")]
_PROFILE = "smoke, quick, recorded, paper, timing, or a TOML file of your own."


def reproduce(
    profile: Annotated[str, Option(metavar="NAME", help=_PROFILE)] = "quick",
    out: Out = Path("out"),
    only: Annotated[list[str] | None, Option(metavar="EXPERIMENT", help="Run only this. May be repeated.")] = None,
    seed: Annotated[int | None, Option(min=0, help="The first seed.  [default: the profile's]")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Run the papers' experiments at a profile's budget, and report on them."""
    started = time.monotonic()
    from bench.campaign import Campaign
    from bench.reproduce import load_profile, profile_cases

    budget = load_profile(profile, seed)
    campaign = Campaign(out, workers, scheduler, device, started, budget.minutes)
    _conduct(campaign, profile_cases(budget, only or ()), "table3", dry_run, as_json)


def run(
    data: options.Data,
    method: Annotated[
        list[str],
        Option(metavar="NAME", help="A baseline, a searched method, a description or module:factory. May be repeated."),
    ],
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting for every method. May be repeated.")
    ] = None,
    split: options.SplitName = None,
    train_size: Annotated[int | None, Option(min=1, help="Train on so many nodes of the rand split.")] = None,
    seeds: Annotated[int, Option(min=1, max=10_000, help="Trainings of each method, counting up from --seed.")] = 10,
    epochs: options.Epochs = None,
    patience: options.Patience = None,
    samples: Annotated[
        int | None, Option(min=1, max=1_000_000, help="First search, or tune a baseline, with so many trials.")
    ] = None,
    out: Out = Path("out"),
    seed: options.Seed = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Compare methods, your own included, on any data."""
    from bench.campaign import Campaign
    from bench.chosen import chosen_cases
    from bench.profile import Section

    section = Section(seeds=seeds, epochs=epochs, patience=patience)
    cases = chosen_cases(data, split, train_size, method, settings or (), samples, section, seed)
    _conduct(Campaign(out, workers, scheduler, device, time.monotonic()), cases, "run", dry_run, as_json)


def report(folders: Folders, out: Into = None, as_json: options.AsJson = False) -> None:
    """Make the tables, plots and verdicts from result rows alone."""
    gc.disable()  # rows hold no cycles, and scanning them again and again would take a third of the time
    from bench.folder import read_rows
    from bench.report import summary

    _show(summary.report(read_rows(*folders), out or folders[0]), "", as_json)


def leaderboard(folders: Folders, out: Into = None, as_json: options.AsJson = False) -> None:
    """Rank the methods on one HTML page, and in Markdown."""
    from bench.folder import read_rows
    from bench.leaderboard.pages import write_leaderboard

    shell.print_summary(write_leaderboard(read_rows(*folders), out or folders[0]), as_json)


def compare(
    old: Annotated[Path, Argument(metavar="OLD_DIR")],
    new: Annotated[Path, Argument(metavar="NEW_DIR")],
    as_json: options.AsJson = False,
) -> None:
    """Exit 1 if the new results are worse than the old, and 2 if nothing can be compared."""
    from bench.gate import compare as gate

    comparison = gate.compare(gate.Results.read(old), gate.Results.read(new))
    summary = comparison.summary()
    if as_json:
        shell.print_summary(summary, as_json)
    else:
        print(comparison.markdown(), end="")
    raise Exit(1 if summary["regressions"] else 0)


def forecast(
    folder: Annotated[Path, Argument(metavar="DIR", help="A results folder, with its searches.")],
    profile: Annotated[str, Option(metavar="NAME", help=_PROFILE)] = "paper",
    cores: Annotated[list[int] | None, Option(min=1, help="May be repeated.  [default: 16, 64 and 256]")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Estimate a profile's time on a cluster from the times that a folder records."""
    from bench.forecast import estimate_profile

    summary = estimate_profile(folder, profile, cores or (16, 64, 256))
    if as_json:
        shell.print_summary(summary, as_json)
    else:
        print(console.forecast_text(summary))


def show_profile(name: Annotated[str, Argument(help=_PROFILE)]) -> None:
    """Print a profile, to copy and edit."""
    from bench.reproduce import profile_text

    print(profile_text(name), end="")


def _conduct(campaign: Campaign, cases: list[Case], shown: str, dry_run: bool, as_json: bool) -> None:
    plan, summary = campaign.plan(cases)
    print(console.plan_text(summary), file=sys.stderr if as_json else sys.stdout, flush=True)
    _show(summary if dry_run else summary | campaign.carry_out(plan), shown, as_json)


def _show(summary: dict, experiment: str, as_json: bool) -> None:
    if as_json:
        shell.print_summary(summary, as_json)
    elif text := console.results_text(summary, experiment):
        print(text)


def main() -> None:
    app = shell.new_app("Reproduce the GraphNAS paper, and rank methods under its protocol.")
    app.command()(reproduce)
    app.command()(run)
    app.command()(report)
    app.command()(leaderboard)
    app.command()(compare)
    app.command()(forecast)
    app.command("profile")(show_profile)
    shell.run(app)
