import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rehang.parsers.neural import vector_cache
from rehang.parsers.neural.vector_cache import VectorCache
from rehang.treebank.errors import RehangError

WIDTH = 256
NAME = "encoder/precision"


def sentences(start, stop):
    return [(str(number),) * (1 + number % 9) for number in range(start, stop)]


class Counting:
    def __init__(self):
        self.calls = Counter()

    def __call__(self, batch):
        self.calls.update(batch)
        return [np.full((len(forms), WIDTH), int(forms[0]), np.float16) for forms in batch]


def fetch(root, wanted, encode, name=NAME):
    found = VectorCache(root, name, WIDTH).vectors(wanted, encode)
    assert all(map(np.array_equal, found, Counting()(wanted)))
    assert len(found) == len(wanted)
    return found


def test_each_sentence_is_encoded_once(cache):
    encode = Counting()
    fetch(cache, sentences(0, 20) * 2, encode)
    fetch(cache, sentences(10, 30)[::-1], encode)
    assert encode.calls == Counter(sentences(0, 30))
    fetch(cache, sentences(0, 1), encode, "other/precision")
    assert encode.calls[("0",)] == 2


def test_large_shards_are_mapped_and_read_only(cache):
    base = first = fetch(cache, sentences(0, 1500), Counting())[0]
    while isinstance(base, np.ndarray) and not isinstance(base, np.memmap):
        base = base.base
    assert isinstance(base, np.memmap) and not first.flags.writeable


def test_workers_share_the_work(cache, monkeypatch):
    monkeypatch.setattr(vector_cache, "SHARD_WORDS", 60)
    encode, together = Counting(), threading.Barrier(2, timeout=30)

    def worker(wanted):
        waits = [together]

        def meeting(batch):
            if waits:
                waits.pop().wait()
            return encode(batch)

        fetch(cache, wanted, meeting)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(worker, [sentences(0, 60), sentences(5, 70)]))
    assert encode.calls == Counter(sentences(0, 70))


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_a_kill_loses_only_the_shard_in_hand(cache):
    fetch(cache, sentences(0, 5), Counting())
    script = f"""
import os, pathlib
from rehang.parsers.neural.vector_cache import VectorCache
cache = VectorCache(pathlib.Path({str(cache)!r}), {NAME!r}, {WIDTH})
cache.vectors({sentences(0, 9)}, lambda _: os.kill(os.getpid(), 9))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert list(cache.rglob("*.draft"))
    fetch(cache, sentences(0, 9), encode := Counting())
    assert encode.calls == Counter(sentences(5, 9))
    assert {file.suffix for file in (cache / NAME).iterdir()} == {".shard"}


@pytest.mark.parametrize("count", [5, 1500])
@pytest.mark.parametrize("kept", [0, 50, -10])
def test_a_cut_shard_is_computed_again(cache, count, kept):
    fetch(cache, sentences(0, count), Counting())
    (shard,) = cache.rglob("*.shard")
    shard.write_bytes(shard.read_bytes()[:kept])
    fetch(cache, sentences(0, count), encode := Counting())
    assert len(encode.calls) == count


def test_what_was_used_longest_ago_makes_room(cache, monkeypatch):
    monkeypatch.setenv("REHANG_CACHE_GB", "0.00006")
    first, second, third = sentences(0, 9), sentences(9, 18), sentences(18, 27)
    encode = Counting()
    for wanted in (first, second, first, third, first, third):
        fetch(cache, wanted, encode)
        assert sum(file.stat().st_size for file in cache.rglob("*.shard")) <= 60_000
        for shard in cache.rglob("*.shard"):  # The file system's clock is too coarse for a test.
            os.utime(shard, (0, shard.stat().st_mtime - 60))
    assert set(encode.calls.values()) == {1}
    fetch(cache, second, encode)
    assert encode.calls[second[0]] == 2


@pytest.mark.parametrize("limit", ["0.00001", "0", "lots", "nan"])
def test_a_limit_that_cannot_work_is_refused_at_once(cache, monkeypatch, limit):
    monkeypatch.setenv("REHANG_CACHE_GB", limit)
    with pytest.raises(RehangError, match="REHANG_CACHE_GB"):
        fetch(cache, sentences(0, 9), encode := Counting())
    assert not encode.calls


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RehangError, match="set REHANG_CACHE to"):
        fetch(tmp_path / "file", sentences(0, 1), Counting())
