"""From a profile's file to its cases."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from bench.cases import Case
from bench.experiments.catalogue import EXPERIMENTS
from bench.methods import LABELS
from bench.profile import Profile
from bench.published import paper
from graphnas.data.load import NAMES
from graphnas.errors import InputError

PROFILES = Path(__file__).parent / "profiles"


def profile_text(name: str) -> str:
    """A built-in profile's text, or a file's."""
    built_in = {path.stem: path for path in sorted(PROFILES.glob("*.toml"))}
    path = built_in.get(name.lower(), Path(name))
    if not path.is_file():
        raise InputError(f"{name} is neither a profile ({', '.join(built_in)}) nor a file")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text") from None


def load_profile(name: str, seed: int | None = None) -> Profile:
    try:
        tables = tomllib.loads(profile_text(name))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {error}") from None
    shared = [key for key in Profile.model_fields if key != "experiments"]
    if unknown := [key for key in tables if key not in (*shared, *EXPERIMENTS)]:
        raise InputError(f"{name}: {unknown[0]!r} is not one of {', '.join([*shared, *EXPERIMENTS])}")
    sections = {
        key: _valid(module.Settings, tables.pop(key), f"{name}: {key}.")
        for key, module in EXPERIMENTS.items()
        if key in tables
    }
    return _valid(Profile, tables | {"experiments": sections} | ({} if seed is None else {"seed": seed}), f"{name}: ")


def profile_cases(profile: Profile, only: Sequence[str] = ()) -> list[Case]:
    cases = [case for name, section in profile.experiments.items() for case in EXPERIMENTS[name].plan(section, profile)]
    _check_conditions(profile, cases)
    chosen = [name.lower() for name in only] or list(profile.experiments)
    if absent := [name for name in chosen if name not in profile.experiments]:
        raise InputError(f"The profile has no experiment {absent[0]!r}; it has {', '.join(profile.experiments)}.")
    if not (cases := [case for case in cases if case.experiment in chosen and case.seeds]):
        raise InputError("The profile leaves nothing to run.")
    return cases


def _check_conditions(profile: Profile, cases: list[Case]) -> None:
    """A misspelt word would silently match nothing."""
    known = {*NAMES, *LABELS, *EXPERIMENTS, *paper().splits}
    known |= {word.lower() for case in cases for word in (case.data, case.split, case.method)}
    for table in (profile.search, profile.plus, profile.tuning, *profile.experiments.values()):
        for condition in table.where:
            if unknown := set(condition.lower().split()) - known:
                raise InputError(f'where."{condition}": {min(unknown)!r} is no experiment, data set, split or method')


def _valid[Model: BaseModel](model: type[Model], fields: Any, place: str) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise InputError(place + "; ".join(faults)) from None
