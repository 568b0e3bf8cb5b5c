import pytest

from graphnas.search.executor import open_executor


@pytest.fixture(scope="session")
def two_workers():
    with open_executor(2) as executor:
        yield executor
