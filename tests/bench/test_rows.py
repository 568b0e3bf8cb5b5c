import json
import random
import shutil

import pytest

from bench.cells import cells
from bench.folder import read_rows, row_log
from graphnas.errors import InputError


def write(folder, rows):
    log = row_log(folder, "table3")
    for row in rows:
        log.append(row)
    return log.path


def test_folders_copied_into_one_lose_no_row(simulated, tmp_path):
    rows = simulated(seeds=6)
    for name, part in (("a", rows[:4]), ("b", rows[2:])):
        write(tmp_path / name, part)
        shutil.copytree(tmp_path / name, tmp_path / "both", dirs_exist_ok=True)
    merged = cells(read_rows(tmp_path / "both"))
    assert [list(cell.rows) for cell in merged] == [rows]
    assert merged.conflicts == 0


def test_a_torn_last_line_is_dropped_and_other_damage_is_reported(simulated, tmp_path):
    path = write(tmp_path, simulated(seeds=3))
    path.write_bytes(path.read_bytes()[:-40])
    assert [row.seed for row in read_rows(tmp_path)] == [0, 1]
    path.write_bytes(path.read_bytes()[5:])
    with pytest.raises(InputError, match=rf"{path.name}, line 1, is damaged"):
        read_rows(tmp_path)


@pytest.mark.parametrize(("change", "message"), [({"version": 99}, "newer"), ({"test_acc": 81.5}, "test_acc")])
def test_unusable_rows_are_refused(simulated, tmp_path, change, message):
    path = write(tmp_path, simulated(seeds=1))
    path.write_text(json.dumps(json.loads(path.read_text()) | change) + "\n")
    with pytest.raises(InputError, match=message):
        read_rows(tmp_path)


def test_the_later_of_two_runs_counts_even_if_it_is_worse(simulated):
    old, new = simulated(accuracy=0.9, finished="2020"), simulated(accuracy=0.6, finished="2021")
    dead = simulated(status="worker_died", test_acc=None, finished="2022")
    for seed in range(3):
        found = cells(random.Random(seed).sample(old + new + dead, 15))
        assert [list(cell.rows) for cell in found] == [new]
        assert found.conflicts == 5


def test_setups_are_never_averaged_and_the_longer_search_stands(simulated):
    short, long = simulated("graphnas", 0.9, 20, children=50), simulated("graphnas", 0.7, 3, children=2000)
    found = cells(short + long)
    assert [list(cell.rows) for cell in found] == [long]
    assert [list(cell.rows) for cell in found.set_aside] == [short]
