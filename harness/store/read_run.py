"""A finished run, read back from its folder."""

from __future__ import annotations

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rehang.harness.evaluation.scoreboard import BASELINE, Scoreboard
from rehang.harness.store.fingerprint import file_digest
from rehang.harness.store.migrations import RUN_FORMAT, StoredTable
from rehang.harness.store.run_folder import read_manifest
from rehang.harness.store.spreadsheet import unprotect
from rehang.harness.store.write_run import COLUMNS, EXAMPLES, POOLED_COLUMNS, gold_file
from rehang.treebank.arrays import Words
from rehang.treebank.errors import RehangError, unknown_name
from rehang.treebank.reading import read
from rehang.treebank.scheme import Scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

_TEXT_COLUMNS = {
    *("parser", "tags", "variant", "reference", "construction", "metric", "split", "transform"),
    *("verdict", "verdicts", "agreement", "vary", "choice", "practice", "alternative"),
    *("construction_verdict", "decision", "advice", "varies", "view", "treebank"),
    *("other_parser", "las_verdict", "las_construction_verdict", "uas_verdict"),
    *("shared_verdict", "sentences_verdict", "convention_decision", "convention_advice"),
}


def _lazy_table(name: str) -> cached_property[pd.DataFrame]:
    return cached_property(lambda run: run._table(name))


class Run:
    """The results of a study, or of `score`. docs/formats.md lists the columns.

    A table that this kind of run does not have is empty.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        manifest = read_manifest(self.folder)
        self._files: dict[str, str] = manifest["files"]
        self._format: int = manifest["format"]
        self.kind: str = manifest["kind"]
        self.signature: str = manifest["signature"]
        self.about: dict[str, Any] = manifest["about"]
        try:
            self.treebank: str = self.about["treebank"]
            self.scheme = Scheme(self.about["scheme"])
            self.notes: list[str] = self.about["notes"]
            self.failures: list[str] = self.about["failures"]
            self.predictions = pd.DataFrame(self.about["predictions"])
        except (KeyError, TypeError, ValueError):
            raise self._damaged("run.json") from None
        self.treebanks: list[str] = list(self.about.get("treebanks", ()))
        """Of a run over several, those that gave results."""
        for name in self._files.keys() & {f"{table}.csv" for table in COLUMNS}:
            self._intact(name)

    # Each is read when first used: those of a hundred treebanks are large.
    scores = _lazy_table("scores")
    accuracy = _lazy_table("accuracy")
    effects = _lazy_table("effects")
    round_trip = _lazy_table("round_trip")
    tagging = _lazy_table("tagging")
    agreement = _lazy_table("agreement")
    curve = _lazy_table("curve")
    advice = _lazy_table("advice")
    conventions = _lazy_table("conventions")

    def __repr__(self) -> str:
        return f"<Run: {self.kind} on {self.treebank}, in {self.folder}>"

    def _damaged(self, name: str) -> RehangError:
        return RehangError(
            f"{self.folder / name} is missing or was changed. Repeat the command that made the "
            "folder: it writes the results again, and trains nothing anew."
        )

    def _intact(self, name: str) -> Path:
        path = self.folder / name
        if self.treebanks and name not in self._files:
            raise RehangError("This run has several treebanks. Choose one with `Run.of(name)`.")
        if not path.is_file() or file_digest(path) != self._files.get(name):
            raise self._damaged(name)
        return path

    def _table(self, name: str) -> pd.DataFrame:
        columns = COLUMNS[name]
        if f"{name}.csv" not in self._files:
            return pd.DataFrame(columns=columns)
        text = [column for column in columns if column in _TEXT_COLUMNS]
        table = pd.read_csv(
            self._intact(f"{name}.csv"),
            dtype=dict.fromkeys(text, str),
            keep_default_na=False,
            na_values={
                column: [""] for column in (*columns, *POOLED_COLUMNS) if column not in text
            },
        )
        for column in table.columns.intersection(text):
            table[column] = table[column].map(
                {cell: unprotect(cell) for cell in table[column].unique()}
            )
        table = RUN_FORMAT.migrate(StoredTable(name, table, self.about), self._format, name).rows
        return table.assign(**{column: math.nan for column in columns if column not in table})

    def of(self, treebank: str) -> Run:
        """In a run over several treebanks, the run of one, with its parses and its own report."""
        if treebank not in self.treebanks:
            raise unknown_name("treebank", treebank, self.treebanks)
        return Run(self.folder / self.about["treebanks"][treebank])

    def gold(self, split: str = "test", variant: str | None = None) -> Treebank:
        """The sentences that were scored; in `compare`, as the `variant` annotates them."""
        other = variant if variant in self.about.get("annotations", ()) else None
        return read(self._intact(gold_file(split, other)), scheme=self._scheme_of(variant))

    def _scheme_of(self, variant: str | None) -> Scheme:
        source = self.about.get("annotations", {}).get(variant)
        return Scheme(source) if source else self.scheme

    def scoreboard(self, split: str = "test") -> Scoreboard:
        """The gold words, and in `constructions` the indices of the words of each construction."""
        return Scoreboard(
            Words(self.gold(split).sentences, self.scheme),
            split=split,
            own_constructions=self.about["constructions"],
            punctuation=self.about["punctuation"],
        )

    def prediction(
        self,
        variant: str = BASELINE,
        *,
        parser: str | None = None,
        tags: str | None = None,
        seed: int | None = None,
        split: str = "test",
    ) -> Treebank:
        """A parse after undo, word for word beside `gold`. Of several that fit, the first."""
        wanted = {"variant": variant, "parser": parser, "tags": tags, "seed": seed, "split": split}
        for row in self.about["predictions"]:
            if all(value is None or row[key] == value for key, value in wanted.items()):
                return read(
                    self._intact(row["file"]), scheme=self._scheme_of(variant), trees="unchecked"
                )
        raise RehangError(f"The run has no such parse: {wanted}. See `Run.predictions`.")

    @cached_property
    def examples(self) -> dict[str, tuple[Sentence, Sentence]]:
        """For each variant that changes trees, a training sentence before and after."""
        if EXAMPLES not in self._files:
            return {}
        sentences = read(self._intact(EXAMPLES), scheme="none").sentences
        pairs = zip(sentences[::2], sentences[1::2], strict=True)
        return {pair[0].comments[0].removeprefix("# variant = "): pair for pair in pairs}
