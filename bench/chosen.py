"""The cases of `graphnas-bench run`: methods chosen on the command line."""

from collections.abc import Sequence
from pathlib import Path

from baselines.catalogue import original
from bench import cases, searches
from bench.methods import BASELINES, LABELS, SEARCHED
from bench.own_method import OwnMethod, source_digest
from bench.profile import Budgets, Profile, Section
from graphnas.data.load import NAMES
from graphnas.data.splits import split_name
from graphnas.errors import InputError

DEFAULT_CHILDREN = 50


def chosen_cases(
    data: str,
    split: str | None,
    train_size: int | None,
    methods: Sequence[str],
    items: Sequence[str],
    samples: int | None,
    section: Section,
    seed: int,
) -> list[cases.Case]:
    data = data.lower() if data.lower() in NAMES else data
    split = split_name(cases.dataset(data), split or ("rand" if train_size else None))
    if train_size and split != "rand":
        raise InputError(f"--train-size cuts the rand split, not {split}")
    budget = Budgets(children=samples or DEFAULT_CHILDREN, top_k=3, repeats=3, window=4, finalist_epochs=section.epochs)
    profile, settings = Profile(seed=seed, search=budget, plus=budget, tuning=budget), _settings(items)

    def case(method: str, kind: type[cases.Case] = cases.Case, **fields: object) -> cases.Case:
        return profile.case("run", section, data, split, method, kind, train_size=train_size, **fields)

    def chosen(method: str) -> cases.Case:
        name = method.strip().lower()
        if name in SEARCHED or (samples and name in BASELINES):
            if settings:
                raise InputError(f"--set cannot change {name}, which is searched; give a description as the --method")
            stored = profile.search_for("run", data, split, name).model_copy(update={"recorded": True})
            return case(name, model=stored) if not samples and searches.recorded(stored) else case(name)
        lowered = {key.lower(): value.lower() for key, value in settings.items()}
        if name in BASELINES:
            return case(name, model=cases.parse(original(name, cases.dataset(data).name), **lowered).description)
        if ":" in method:
            description = ",".join([method, *map("=".join, settings.items())])
            own = {"items": tuple(settings.items()), "home": Path.cwd(), "source": source_digest(method, Path.cwd())}
            return case(method, OwnMethod, model=description, **own)
        if "," in method:
            return case(cases.parse(method).description, model=cases.parse(method, **lowered).description)
        raise InputError(
            f"{method!r} is not a method: give one of {', '.join(LABELS)}, a description, or module:factory"
        )

    return [chosen(method) for method in methods]


def _settings(items: Sequence[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for item in items:
        key, _, value = (part.strip() for part in item.partition("="))
        if not (key and value):
            raise InputError(f"--set takes key=value, not {item!r}")
        if (key := key.replace("-", "_")) in settings:
            raise InputError(f"--set gives {key} twice")
        settings[key] = value
    return dict(sorted(settings.items()))
