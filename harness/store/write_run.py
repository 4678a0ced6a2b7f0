"""Writing the results of a run into its folder. `read_run` reads them back."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.metrics import METRICS, Hits, Parse, percent
from rehang.harness.evaluation.parser_agreement import agreement_rows
from rehang.harness.evaluation.scoreboard import Comparison, Row, Scoreboard, SystemName
from rehang.harness.store.fingerprint import digest
from rehang.harness.store.run_folder import REPORT, RunFolder
from rehang.harness.store.spreadsheet import format_csv
from rehang.treebank.formats.conll_writer import format_sentence
from rehang.treebank.formats.converting import with_standard_columns
from rehang.treebank.sentence import Sentence

if TYPE_CHECKING:
    from rehang.harness.execution.cell import Outcome
    from rehang.harness.pipeline import Recipe

_NAME = "parser tags variant "
_VIEWS = ("uas", "las", "shared", "sentences")
_TABLES = {
    "scores": _NAME + "seed fold construction words uas las las_full clas "
    "uas_transformed las_transformed round_trip ill_formed split",
    "accuracy": _NAME + "construction metric words score low high seeds split",
    "effects": _NAME + "reference construction metric words delta low high p verdict "
    "p_uncorrected detectable split varies se margin more_words view",
    "round_trip": "variant transform instances transformed share restored split",
    "tagging": _NAME + "words whole_tag reduced_tag case tags_per_word among "
    "uas_right_tag uas_wrong_tag split "
    "las_right_tag las_wrong_tag las_full_right_tag las_full_wrong_tag",
    "agreement": "tags variant reference construction metric words verdicts agreement split "
    "parser other_parser delta low high p",
    "curve": _NAME + "vary level construction metric words score low high",
    "advice": "choice practice alternative construction words delta low high verdict "
    "construction_delta construction_verdict detectable seeds decision advice "
    "las_delta las_low las_high las_verdict las_construction_delta las_construction_verdict "
    "convention_decision convention_advice",
    "conventions": _NAME
    + "reference changed "
    + "".join(f"{view}_delta {view}_low {view}_high {view}_verdict " for view in _VIEWS)
    + "restores restores_heads restored restored_heads decision advice",
}
COLUMNS = {table: [*columns.split(), "treebank"] for table, columns in _TABLES.items()}
POOLED_COLUMNS = ("treebanks", "tau", "i2", "expected_low", "expected_high")
"""What effects.csv has besides, in a run over several treebanks."""
EXAMPLES = "gold/examples.conllu"
"""Not at the top, where it would be read as data if the run folder is the treebank's own."""
SOURCE = "# source = "
"""The comment of an example that has its sentence's id."""
_BEFORE_UNDO = ("uas_transformed", "las_transformed")
BEST = "best.toml"
STUDY = "study.toml"
OUTPUTS = (*(f"{table}.csv" for table in ("scores", "accuracy", "effects")), STUDY, REPORT)


def gold_file(split: str, annotation: str | None = None) -> str:
    return f"gold/{file_stem([split, annotation or ''])}.conllu"


def _conllu(sentences: Iterable[Sentence]) -> str:
    return "".join(format_sentence(with_standard_columns(s)) + "\n\n" for s in sentences)


def file_stem(parts: Sequence[str]) -> str:
    """A name that any file system takes, and that no other parts get."""
    stem = ".".join(filter(None, parts))
    safe = re.sub(r"[^\w.+=-]|^[.-]", "_", stem, flags=re.ASCII)[:120]
    return safe if safe == stem else f"{safe}-{digest(parts)[:6]}"


def _prediction_file(split: str, name: SystemName, seed: int) -> str:
    return (
        f"predictions/{'' if split == 'test' else split + '/'}{file_stem(name)}.seed{seed}.conllu"
    )


class Choice(NamedTuple):
    """What `advise` chose."""

    combination: list[str]
    confirmed: bool
    conclusion: str
    minority: dict[str, list[Row]]
    """For each guideline choice, examples of what the treebank does less often."""


@dataclass
class Analysis:
    """What an experiment makes of its trials."""

    comparisons: list[Comparison]
    tables: dict[str, list[Row]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    choice: Choice | None = None
    further_effects: list[Row] = field(default_factory=list)
    """Of other views than the scoreboard's own."""
    unpooled: list[str] = field(default_factory=list)
    """Variants whose names mean something else in another treebank."""


@dataclass(frozen=True)
class About:
    """What `run.json` says of a run, and `Run.about` gives back."""

    treebank: str
    scheme: Mapping[str, Any]
    constructions: Mapping[str, Any]
    splits: dict[str, str]
    notes: list[str]
    failures: list[str] = field(default_factory=list)
    read: dict[str, list[str]] = field(default_factory=dict)
    variants: dict[str, list[str]] = field(default_factory=dict)
    choices: dict[str, str] = field(default_factory=dict)
    transforms: dict[str, str] = field(default_factory=dict)
    untrained: list[str] = field(default_factory=list)
    trainings: int = 0


class RunWriter:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._predictions: list[Row] = []
        self._per_fold: dict[tuple[Any, ...], Row] = {}
        self._round_trips: dict[tuple[str, str], list[Row]] = {}
        self._tagging: dict[tuple[SystemName, str], list[Row]] = defaultdict(list)
        self._ill_formed: dict[str, int] = defaultdict(int)
        folder.begin()

    def add_prediction(self, board: Scoreboard, name: SystemName, seed: int, parse: Parse) -> None:
        file = _prediction_file(board.split, name, seed)
        words = board.own_gold.get(name.variant, board.words)
        self._folder.write_text(file, _conllu(parse.sentences(words)))
        self._predictions.append(
            name._asdict() | {"seed": seed, "split": board.split, "file": file}
        )

    def add_trial(
        self, board: Scoreboard, name: SystemName, seed: int, recipe: Recipe, outcome: Outcome
    ) -> None:
        """Its parse, and what only a cell knows: the scores before undo, and the tags' quality."""
        self.add_prediction(board, name, seed, outcome.parse(board.words))
        scored = np.zeros(len(board.words), bool)
        scored[board.constructions[ALL]] = True
        fold_of_word = board.folds[board.words.sentence]
        for fold, arrays in enumerate(outcome.folds):
            inside = scored[fold_of_word == fold]
            self._per_fold[board.split, name, seed, fold + 1] = {
                **{name: _share(arrays[name], inside) for name in _BEFORE_UNDO if name in arrays},
                "round_trip": 100 * float(arrays["round_trip"].mean()),
                "ill_formed": int(arrays["ill_formed"].sum()),
            }
        hits = board.hits[name][seed]
        self._tagging[name, board.split].append(_tag_row(recipe, outcome, hits, scored))

    def add_totals(self, split: str, name: SystemName, recipe: Recipe, outcome: Outcome) -> None:
        """What counts once for a trial, and not again for the test set within it."""
        self._ill_formed[name.parser] += int(outcome["ill_formed"].sum())
        shared = {"variant": name.variant, "split": split}
        rows = [shared | row for row in _round_trip_rows(recipe, outcome)]
        self._round_trips.setdefault((split, name.variant), rows)

    def finish(
        self,
        boards: Sequence[Scoreboard],
        analysis: Analysis,
        about: About,
        signature: str,
        examples: Sequence[Sentence] = (),
        parts: Sequence[Scoreboard] = (),
    ) -> None:
        """`parts` are boards that lie within others. They get scores, and no verdicts."""
        effects: list[Row] = []
        agreement: list[Row] = []
        for board in boards:
            rows = board.effect_rows(analysis.comparisons)
            effects += rows
            agreement += agreement_rows(board, analysis.comparisons, rows)
        boards = [*boards, *parts]
        tables = analysis.tables | {
            "scores": [self._detailed(row) for board in boards for row in board.score_rows()],
            "accuracy": [row for board in boards for row in board.accuracy_rows()],
            "effects": effects + analysis.further_effects,
            "round_trip": [row for rows in self._round_trips.values() for row in rows],
            "tagging": list(self._tagging_rows()),
            "agreement": agreement,
        }
        for name, rows in tables.items():
            if rows or name == "effects":
                named = (row | {"treebank": about.treebank} for row in rows)
                self._folder.write_text(f"{name}.csv", format_csv(COLUMNS[name], named))
        files = {gold_file(board.split): _conllu(board.words.sentences) for board in boards}
        for board in boards:
            for name, words in board.own_gold.items():
                files[gold_file(board.split, name)] = _conllu(words.sentences)
        for name, text in (files | {EXAMPLES: _conllu(examples)} | analysis.files).items():
            if text:
                self._folder.write_text(name, text)
        ill_formed = [
            f"{parser} gave {count:,} ill-formed trees in all; they were scored as they came."
            for parser, count in self._ill_formed.items()
            if count
        ]
        facts = asdict(about) | (analysis.choice._asdict() if analysis.choice else {})
        facts["annotations"] = {n: w.scheme.source for n, w in boards[0].own_gold.items()}
        facts |= {"notes": about.notes + ill_formed, "predictions": self._predictions}
        self._folder.finish(
            signature, facts | {"punctuation": boards[0].punctuation, "unpooled": analysis.unpooled}
        )

    def _detailed(self, row: Row) -> Row:
        if row["construction"] != ALL:
            return row
        name = SystemName(row["parser"], row["tags"], row["variant"])
        return row | self._per_fold.get((row["split"], name, row["seed"], row["fold"]), {})

    def _tagging_rows(self) -> Iterator[Row]:
        if any(name.tags not in ("gold", "none") for name, _ in self._tagging):
            for (name, split), seeds in self._tagging.items():
                means = {key: float(np.mean([row[key] for row in seeds])) for key in seeds[0]}
                yield name._asdict() | means | {"words": seeds[0]["words"], "split": split}


def _share(values: Any, among: Any) -> float:
    return float(percent(values[among].sum(), among.sum()))


def _round_trip_rows(recipe: Recipe, outcome: Outcome) -> Iterator[Row]:
    facts = outcome.facts[0]  # Any one fold's training and test sentences make up the whole.
    tallies = np.add(facts["train_tallies"], facts["test_tallies"]).tolist()
    for transform, (instances, transformed) in zip(recipe.transforms, tallies, strict=True):
        yield {
            "transform": transform.name,
            "instances": instances,
            "transformed": transformed,
            "share": float(percent(transformed, instances)),
            "restored": 100 * float(outcome["round_trip"].mean()),
        }


def _tag_row(recipe: Recipe, outcome: Outcome, hits: Hits, scored: Any) -> Row:
    right, known = outcome["tag_whole"], scored & outcome["tag_known"]
    return {
        "words": int(scored.sum()),
        "whole_tag": np.nan if recipe.tags.reduced else _share(right, known),
        "reduced_tag": _share(outcome["tag_reduced"], known),
        "case": _share(outcome["tag_case"], known & outcome["tag_has_case"]),
        "tags_per_word": _share(outcome["tag_count"], scored) / 100,
        "among": _share(outcome["tag_among"], known),
        **{f"{metric}_right_tag": _share(hits[metric], known & right) for metric in METRICS},
        **{f"{metric}_wrong_tag": _share(hits[metric], known & ~right) for metric in METRICS},
    }
