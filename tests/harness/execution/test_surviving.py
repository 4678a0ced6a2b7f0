"""Runs that are interrupted, repeated, extended, or spread over workers and clusters."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import TagPairParser

import rehang
from rehang.harness.execution import workers
from rehang.harness.experiments.ablate import Ablation
from rehang.harness.experiments.conducting import conduct
from rehang.harness.study.request import Request

SAMPLE = rehang.sample(60)
TRAININGS = 2 * (3 + 6)  # Two systems, each with three seeds and six halves.
# An outside parser that hangs each word on the one before, or on the root for odd seeds. It notes
# each training in the study's folder, and waits there while a file named `hold` exists.
PROGRAM = """
import pathlib, sys, time
step, folder, seed, *files = sys.argv[1:]
if step == "train":
    with open(f"{folder}/diary", "a") as diary:
        diary.write(seed + "\\n")
    while seed in ("2", "3") and pathlib.Path(folder, "hold").exists():
        time.sleep(0.05)
else:
    rows = [line.split("\\t") for line in open(files[0], encoding="utf-8")]
    for row in rows:
        if len(row) == 10:
            row[6:8] = str((int(row[0]) - 1) * (int(seed) % 2)), "Atr"
    open(files[1], "w", encoding="utf-8").writelines(map("\\t".join, rows))
"""


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Study:
    def __init__(self, folder):
        self.folder = folder
        rehang.write(SAMPLE[:40], folder / "data/train.conllu")
        rehang.write(SAMPLE[40:], folder / "data/test.conllu")
        (folder / "program.py").write_text(PROGRAM)
        start = [sys.executable, "-S", "{study}/program.py"]
        (folder / "study.toml").write_text(
            'treebank = "data"\nparsers = ["mine"]\ntransforms = ["numeral-head"]\n'
            'split = "given"\nseeds = 3\n'
            "[commands.mine]\n"
            f"train = {json.dumps([*start, 'train', '{study}', '{seed}', '{train}'])}\n"
            f"parse = {json.dumps([*start, 'parse', '{study}', '{seed}', '{input}', '{output}'])}\n"
        )
        rehang.ablate(out=folder / "unbroken", study=folder / "study.toml", jobs=1)
        self.unbroken = contents(folder / "unbroken")

    def trainings(self):
        return (self.folder / "diary").read_text().split()

    def start(self, out, *options):
        """A run that stores the cells of seed 1, and then hangs until `release`."""
        (self.folder / "diary").write_text("")
        (self.folder / "hold").touch()
        run = self.spawn(out, *options)
        wait_for(lambda: "2" in self.trainings() and len(list(out.glob("cells/[!.]*"))) == 2)
        return run

    def spawn(self, out, *options):
        command = [sys.executable, "-m", "rehang", "ablate", "--study", self.folder / "study.toml"]
        return subprocess.Popen(
            [*command, "-o", out, *options],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
            cwd=self.folder,
        )

    def release(self):
        (self.folder / "hold").unlink(missing_ok=True)


@pytest.fixture(scope="module")
def shared_study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("study"))


@pytest.fixture
def study(shared_study):
    yield shared_study
    shared_study.release()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("how", ["ctrl-c", "kill -9"])
def test_a_stopped_run_leaves_no_process_and_goes_on_to_the_same_bytes(study, tmp_path, how):
    run = study.start(tmp_path, "-j", "2")
    children = psutil.Process(run.pid).children(recursive=True)
    os.killpg(run.pid, signal.SIGINT) if how == "ctrl-c" else run.kill()
    assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode != 0
    wait_for(lambda: not any(map(is_alive, children)))
    if how == "ctrl-c":
        assert set(rehang.load_run(tmp_path).scores.seed) == {1}
    else:
        with pytest.raises(rehang.RehangError, match="did not finish"):
            rehang.load_run(tmp_path)

    study.release()
    (study.folder / "diary").write_text("")
    rehang.ablate(out=tmp_path, study=study.folder / "study.toml", jobs=2)
    assert sorted(study.trainings(), key=int)[:4] == ["2", "2", "3", "3"]
    assert len(study.trainings()) == TRAININGS - 2
    assert contents(tmp_path) == study.unbroken


def test_a_second_run_on_the_folder_waits_and_trains_nothing(study, tmp_path):
    first, second = study.start(tmp_path, "-j", "1"), study.spawn(tmp_path)
    assert any(b"waiting" in line for line in second.stderr)
    study.release()
    first.communicate(timeout=120), second.communicate(timeout=120)
    assert (first.returncode, second.returncode, len(study.trainings())) == (0, 0, TRAININGS)
    assert contents(tmp_path) == study.unbroken


def test_a_cluster_gives_the_local_bytes_though_a_worker_is_killed(study, tmp_path):
    def dask(*arguments):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            *options,
            "--scheduler-file",
            address_file,
        ]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    address_file = tmp_path / "scheduler.json"
    processes = [dask("scheduler", "--port", "0")]
    try:
        processes += [dask("worker", "--nthreads", "2", "--no-nanny") for _ in range(2)]
        wait_for(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        run = study.start(
            tmp_path / "out", "--cluster", json.loads(address_file.read_text())["address"]
        )

        def busy():
            return [worker for worker in processes[1:] if psutil.Process(worker.pid).children()]

        wait_for(busy)
        busy()[0].kill()
        study.release()
        messages = run.communicate(timeout=120)[1]
        assert run.returncode == 0, messages
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert len(study.trainings()) > TRAININGS
    assert contents(tmp_path / "out") == study.unbroken


@pytest.mark.parametrize("writes", [3, 14])
def test_a_full_disk_loses_nothing(study, tmp_path, monkeypatch, writes):
    def replace(draft, target, budget=iter(range(writes)), real=Path.replace):  # noqa: B008
        if tmp_path in target.parents and next(budget, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(draft, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "replace", replace)
        rehang.ablate(out=tmp_path, study=study.folder / "study.toml", jobs=1)
    rehang.ablate(out=tmp_path, study=study.folder / "study.toml", jobs=1)
    assert contents(tmp_path) == study.unbroken


def test_the_resolved_study_repeats_the_run(study, tmp_path):
    rehang.ablate(out=tmp_path, study=study.folder / "unbroken/study.toml", jobs=1)
    assert contents(tmp_path) == study.unbroken


def test_only_what_is_new_or_changed_or_damaged_is_trained(tmp_path):
    diary, out = tmp_path / "diary", tmp_path / "out"

    def trainings(train=SAMPLE[:40], **settings):
        diary.write_text("")
        settings = {"test": SAMPLE[40:], "parsers": [TagPairParser(diary=str(diary))]} | settings
        planned = sum(not cell["stored"] for cell in rehang.plan("ablate", train, out, **settings))
        experiment = Ablation(Request(train, None, settings))
        conduct(experiment, out, workers.Workers(1))
        assert planned == len(diary.read_text().split())
        return planned

    assert trainings(transforms=[], seeds=2) == 2
    assert trainings(transforms=[], seeds=2) == 0
    assert trainings(transforms=["projective"], seeds=3) == 4 + 2 * 6
    next(out.glob("cells/*")).write_bytes(b"damaged")
    assert trainings(transforms=["projective"], seeds=3, punctuation=False) == 1
    assert trainings(SAMPLE[:39], transforms=[], seeds=1) == 1
    assert [path.name for path in out.glob("predictions/*")] == ["pairs.gold.baseline.seed1.conllu"]


def test_files_that_rehang_did_not_write_are_never_lost(tmp_path):
    settings = {"parsers": [TagPairParser()], "transforms": [], "seeds": 1, "jobs": 1}
    for name in ("scores.csv", "predictions/mine.conllu", "cells/mine.npz"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(rehang.RehangError, match=r"scores\.csv was not written by Rehang"):
        rehang.ablate(SAMPLE, tmp_path, **settings)
    assert contents(tmp_path) == before
    (tmp_path / "scores.csv").unlink()
    rehang.ablate(SAMPLE, tmp_path, **settings)
    assert list(contents(tmp_path).values()).count(b"mine") == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("run.json", '{"format": 99}', "newer Rehang"),
        ("run.json", "{", "damaged"),
        ("effects.csv", "parser\n", "missing or was changed"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(study, tmp_path, name, text, message):
    for file, data in (study.unbroken | {name: text.encode()}).items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_bytes(data)
    with pytest.raises(rehang.RehangError, match=message):
        rehang.load_run(tmp_path)


def test_workers_fit_the_memory_and_the_cores(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 16)
    monkeypatch.setattr(workers, "available_memory", lambda: 6_000_000_000)
    counts = [
        workers.Workers(jobs).local_count(words)
        for jobs, words in [(None, 1_500_000), (3, 0), (99, 0)]
    ]
    assert counts == [2, 3, 12]
    assert workers.Workers().local_count(10**9) == 1


def test_an_edited_result_is_set_aside_before_it_is_replaced(tmp_path):
    settings = {"parsers": [TagPairParser()], "transforms": [], "seeds": 1, "jobs": 1}
    rehang.ablate(SAMPLE, tmp_path, **settings)
    before = contents(tmp_path)
    (tmp_path / "study.toml").write_text("# my notes")
    rehang.ablate(SAMPLE, tmp_path, **settings)
    assert contents(tmp_path) == before | {"study.toml.edited-1": b"# my notes"}
