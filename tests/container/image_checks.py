"""The real image, built and used. It takes minutes, so pytest collects it only by name: `tox -e container`."""

import json
import os
import shutil

import pytest
from container.engines import TAG, Buildah, Docker
from docker.errors import DockerException

STRANGER = 4321
"""A user whom the image does not know, as is the caller of `make docker-reproduce`."""
CALLER = os.getuid() or STRANGER
LEAVING_THE_KERNELS_ALONE = '"$@" && ! find "$NUMBA_CACHE_DIR" -name "*.nbc" -newer /out/start | grep . >&2'


@pytest.fixture(scope="module")
def engine():
    try:
        found = Docker()
    except DockerException:
        if not (shutil.which("buildah") and shutil.which("debootstrap") and os.getuid() == 0):
            pytest.fail("needs a Docker engine, or else buildah, debootstrap and root")
        found = Buildah()
    found.build()
    return found


@pytest.fixture
def out(tmp_path):
    (tmp_path / "start").touch()
    os.chown(tmp_path, CALLER, -1)
    return tmp_path


def run_json(engine, command, out, *volumes):
    """Fails if the command compiles a kernel."""
    checked = ["sh", "-c", LEAVING_THE_KERNELS_ALONE, "sh", *command.split(), "--json"]
    return json.loads(engine.run(checked, f"{CALLER}:{CALLER}", [f"{out}:/out", *volumes]))


def test_the_user_is_not_root_and_the_kernels_are_for_a_family_of_cpus(engine):
    user, *kernels = engine.run(["sh", "-c", 'id -u; cat "$NUMBA_CACHE_DIR"/*/*.nbi | grep -ao x86-64-v3']).split()
    assert user == "1000"
    assert kernels


def test_the_smoke_profile_runs_and_its_rows_name_the_image(engine, out):
    summary = run_json(engine, "graphnas-bench reproduce --profile smoke --out /out/smoke", out)
    rows = [json.loads(line) for log in out.glob("smoke/runs/*.jsonl") for line in log.read_text().splitlines()]
    assert len(rows) == summary["rows"] > 0
    assert {row["image"] for row in rows} == {TAG}
    assert {path.stat().st_uid for path in (out / "smoke").rglob("*")} == {CALLER}


def test_a_search_on_cora_reads_a_read_only_volume(engine, out, real_data):
    search = "graphnas search cora --space simple --strategy random --samples 4 --top-k 1 --repeats 1 --epochs 100"
    summary = run_json(engine, f"{search} --out /out/cora", out, f"{real_data.resolve()}:/data:ro")
    assert summary["trials"] == 4
    assert summary["test_acc"] > 0.7
