import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rehang.treebank.reading import read

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real treebanks."""
    if not os.environ.get("REHANG_DATA"):
        pytest.skip("REHANG_DATA does not name a folder of treebanks")
    return Path(os.environ["REHANG_DATA"]).resolve()


@pytest.fixture(scope="session")
def real(data):
    """`real("en-ewt")` is a whole treebank, and `real("en-ewt", "dev")` one part. Read once."""

    @cache
    def load(name, part=None):
        return read(next((data / name).glob(f"*{part}*")) if part else data / name)

    return load
