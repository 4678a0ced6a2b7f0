"""Joining the tables of several treebanks' runs, and adding the rows that pool their effects."""

from __future__ import annotations

import csv
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.metrics import METRICS
from rehang.harness.evaluation.pooling import pool
from rehang.harness.evaluation.scoreboard import BASELINE, ORIGINAL, OWN, Row
from rehang.harness.evaluation.uncertainty import Estimate
from rehang.harness.evaluation.verdicts import CONSTRUCTION_MARGINS, NO_INSTANCES, TOO_FEW, judge
from rehang.harness.evaluation.views import SENTENCES
from rehang.harness.store.fingerprint import SHOWN, digest, signature
from rehang.harness.store.run_folder import RunFolder, read_manifest
from rehang.harness.store.spreadsheet import format_csv, protect, unprotect
from rehang.harness.store.write_run import COLUMNS, POOLED_COLUMNS, STUDY, About, file_stem
from rehang.treebank.scheme import NO_SCHEME

POOLED = "pooled"
_EFFECT = ("parser", "tags", "variant", "reference", "varies", "construction", "metric", "view")
"""The columns that tell one effect from another, whatever the treebank."""


def member_folder(treebank: str) -> str:
    return f"treebanks/{file_stem([treebank])}"


def write_collection(
    folder: RunFolder, treebanks: Sequence[str], failures: list[str], study: str, margin: float
) -> None:
    """Row by row, so that memory does not grow with the treebanks' tables."""
    effects, view = _Effects(), OWN if folder.kind == "compare" else ORIGINAL
    folder.begin()
    for table, columns in COLUMNS.items():
        file = f"{table}.csv"
        having = [name for name in treebanks if file in _manifest(folder, name)["files"]]
        if not having:
            continue
        columns = [*columns, *POOLED_COLUMNS] if table == "effects" else columns
        with folder.writing(file) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, columns, lineterminator="\n")
            writer.writeheader()
            for name in having:
                rows = _read(folder.path / member_folder(name) / file, name)
                writer.writerows(rows)
                if table == "effects":
                    about = _manifest(folder, name)["about"]
                    effects.add(rows, about)
                    stream.write(
                        format_csv(columns, _untrained_rows(name, about, view), header=False)
                    )
            if table == "effects":
                stream.write(format_csv(columns, effects.pooled_rows(margin), header=False))
    folder.write_text(STUDY, study)

    signatures, unpooled = [], set()
    for name in treebanks:
        manifest = _manifest(folder, name)
        signatures.append(manifest["signature"])
        unpooled.update(manifest["about"]["unpooled"])
        failures = failures + [f"{name}: {failure}" for failure in manifest["about"]["failures"]]
    called = f"{len(treebanks)} treebank{'s' * (len(treebanks) > 1)}"
    about = asdict(About(called, NO_SCHEME.source, {}, {}, [], failures))
    stamp = signature(
        command=folder.kind, treebanks=len(treebanks), runs=digest(signatures)[:SHOWN]
    )
    members = {name: member_folder(name) for name in treebanks}
    folder.finish(
        stamp, about | {"treebanks": members, "predictions": [], "unpooled": sorted(unpooled)}
    )


def _manifest(folder: RunFolder, treebank: str) -> dict[str, Any]:
    return read_manifest(folder.path / member_folder(treebank))


def _read(file: Path, treebank: str) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as stream:
        named = {"treebank": protect(treebank)}
        return [row | named for row in csv.DictReader(stream)]


def _untrained_rows(treebank: str, about: Mapping[str, Any], view: str) -> Iterator[Row]:
    shared = {"reference": BASELINE, "varies": "variant", "construction": ALL, "view": view}
    shared |= {"verdict": NO_INSTANCES, "treebank": treebank, "split": next(iter(about["splits"]))}
    for parser, tags in dict.fromkeys((row["parser"], row["tags"]) for row in about["predictions"]):
        for variant in about["untrained"]:
            for metric in METRICS:
                yield shared | {
                    "parser": parser,
                    "tags": tags,
                    "variant": variant,
                    "metric": metric,
                }


class _Effects:
    def __init__(self) -> None:
        self._numbers: dict[tuple[str, ...], array[float]] = defaultdict(lambda: array("d"))
        """For each effect, its delta, standard error and words in one treebank after the other."""

    def add(self, rows: Sequence[Mapping[str, str]], about: Mapping[str, Any]) -> None:
        for row in rows:
            if row["verdict"] != TOO_FEW and unprotect(row["variant"]) not in about["unpooled"]:
                effect = tuple(unprotect(row[column]) for column in _EFFECT)
                self._numbers[effect].extend(float(row[key]) for key in ("delta", "se", "words"))

    def pooled_rows(self, margin: float) -> Iterator[Row]:
        """For each effect that two or more treebanks have. Each metric is corrected by itself."""
        families: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for effect, numbers in self._numbers.items():
            deltas, errors, words = numbers[::3], numbers[1::3], numbers[2::3]
            if len(deltas) > 1:
                row: Row = dict(zip(_EFFECT, effect, strict=True)) | pool(deltas, errors)._asdict()
                row |= {"treebank": POOLED, "treebanks": len(deltas), "words": round(sum(words))}
                families[row["metric"], row["view"]].append(row | {"split": ALL})
        for (_, view), rows in families.items():
            column = {key: np.array([row[key] for row in rows]) for key in rows[0]}
            estimate = Estimate(column["delta"], column["variance"], column["freedom"])
            verdicts = judge(
                estimate,
                column["words"],
                column["construction"] == ALL,
                margin * (CONSTRUCTION_MARGINS if view == SENTENCES else 1),
            )
            for row, verdict in zip(rows, verdicts.rows(), strict=True):
                yield row | verdict | {"more_words": ""}  # It would take more treebanks.
