import pytest
from tiny_encoder import build_encoder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Every test starts with no stored vectors."""
    monkeypatch.setenv("REHANG_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("REHANG_CACHE_GB", raising=False)
    return tmp_path / "cache" / "vectors"


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    pytest.importorskip("transformers")
    return str(build_encoder(tmp_path_factory.mktemp("encoder")))
