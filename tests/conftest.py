import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real graphs."""
    folder = os.environ.get("GRAPHNAS_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real graphs: set GRAPHNAS_DATA to a folder that holds them")
    return Path(folder)
