"""Writing the results of a run into its folder. `read_run` reads them back."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.metrics import Parse, percent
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
COLUMNS = {
    "scores": _NAME + "seed fold construction words uas las las_full clas "
    "uas_transformed las_transformed round_trip ill_formed split",
    "accuracy": _NAME + "construction metric words score low high seeds split",
    "effects": _NAME + "reference construction metric words delta low high p verdict "
    "p_uncorrected detectable split varies",
    "round_trip": "variant transform instances transformed share restored split",
    "tagging": _NAME + "words whole_tag reduced_tag case tags_per_word among "
    "uas_right_tag uas_wrong_tag split",
    "agreement": "tags variant reference construction metric words verdicts agreement split",
    "curve": _NAME + "vary level construction metric words score low high",
    "advice": "choice practice alternative construction words delta low high verdict "
    "construction_delta construction_verdict detectable seeds decision advice",
}
EXAMPLES = "gold/examples.conllu"
"""Not at the top, where it would be read as data if the run folder is the treebank's own."""
BEST = "best.toml"
STUDY = "study.toml"
OUTPUTS = (*(f"{table}.csv" for table in ("scores", "accuracy", "effects")), STUDY, REPORT)


def gold_file(split: str) -> str:
    return f"gold/{split}.conllu"


def _conllu(sentences: Iterable[Sentence]) -> str:
    return "".join(format_sentence(with_standard_columns(s)) + "\n\n" for s in sentences)


def _prediction_file(split: str, name: SystemName, seed: int) -> str:
    stem = ".".join(filter(None, name))
    safe = re.sub(r"[^\w.+=-]|^[.-]", "_", stem, flags=re.ASCII)[:120]
    unique = safe if safe == stem else f"{safe}-{digest(name)[:6]}"
    return f"predictions/{'' if split == 'test' else split + '/'}{unique}.seed{seed}.conllu"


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
        self._folder.write_text(file, _conllu(parse.sentences(board.words)))
        self._predictions.append(
            name._asdict() | {"seed": seed, "split": board.split, "file": file}
        )

    def add_details(
        self, board: Scoreboard, name: SystemName, seed: int, recipe: Recipe, outcome: Outcome
    ) -> None:
        """What only a cell knows: the scores before undo, the round trip, and the tags' quality."""
        scored = np.zeros(len(board.words), bool)
        scored[board.constructions[ALL]] = True
        fold_of_word = board.folds[board.words.sentence]
        for fold, (arrays, facts) in enumerate(zip(outcome.folds, outcome.facts, strict=True)):
            inside = scored[fold_of_word == fold]
            self._per_fold[board.split, name, seed, fold + 1] = {
                "uas_transformed": _share(arrays["uas_transformed"], inside),
                "las_transformed": _share(arrays["las_transformed"], inside),
                "round_trip": 100 * facts["round_trip"] / len(inside),
                "ill_formed": facts["ill_formed"],
            }
        self._ill_formed[name.parser] += outcome.total("ill_formed")
        rows = _round_trip_rows(recipe, outcome, len(board.words))
        shared = {"variant": name.variant, "split": board.split}
        self._round_trips.setdefault((board.split, name.variant), [shared | row for row in rows])
        heads = board.hits[name][seed]["uas"]
        self._tagging[name, board.split].append(_tag_row(recipe, outcome, heads, scored))

    def finish(
        self,
        boards: Sequence[Scoreboard],
        analysis: Analysis,
        about: About,
        signature: str,
        examples: Sequence[Sentence] = (),
    ) -> None:
        effects = [row for board in boards for row in board.effect_rows(analysis.comparisons)]
        tables = analysis.tables | {
            "scores": [self._detailed(row) for board in boards for row in board.score_rows()],
            "accuracy": [row for board in boards for row in board.accuracy_rows()],
            "effects": effects,
            "round_trip": [row for rows in self._round_trips.values() for row in rows],
            "tagging": list(self._tagging_rows()),
            "agreement": list(_agreement_rows(effects)),
        }
        for name, rows in tables.items():
            if rows or name == "effects":
                self._folder.write_text(f"{name}.csv", format_csv(COLUMNS[name].split(), rows))
        files = {gold_file(board.split): _conllu(board.words.sentences) for board in boards}
        for name, text in (files | {EXAMPLES: _conllu(examples)} | analysis.files).items():
            if text:
                self._folder.write_text(name, text)
        ill_formed = [
            f"{parser} gave {count:,} ill-formed trees in all; they were scored as they came."
            for parser, count in self._ill_formed.items()
            if count
        ]
        facts = asdict(about) | (analysis.choice._asdict() if analysis.choice else {})
        facts |= {"notes": about.notes + ill_formed, "predictions": self._predictions}
        self._folder.finish(signature, facts | {"punctuation": boards[0].punctuation})

    def _detailed(self, row: Row) -> Row:
        if row["construction"] != ALL:
            return row
        name = SystemName(row["parser"], row["tags"], row["variant"])
        return row | self._per_fold.get((row["split"], name, row["seed"], row["fold"]), {})

    def _tagging_rows(self) -> Iterator[Row]:
        if any(name.tags != "gold" for name, _ in self._tagging):
            for (name, split), seeds in self._tagging.items():
                means = {key: float(np.mean([row[key] for row in seeds])) for key in seeds[0]}
                yield name._asdict() | means | {"words": seeds[0]["words"], "split": split}


def _share(values: Any, among: Any) -> float:
    return float(percent(values[among].sum(), among.sum()))


def _round_trip_rows(recipe: Recipe, outcome: Outcome, words: int) -> Iterator[Row]:
    facts = outcome.facts[0]  # Any one fold's training and test sentences make up the whole.
    tallies = np.add(facts["train_tallies"], facts["test_tallies"]).tolist()
    for transform, (instances, transformed) in zip(recipe.transforms, tallies, strict=True):
        yield {
            "transform": transform.name,
            "instances": instances,
            "transformed": transformed,
            "share": float(percent(transformed, instances)),
            "restored": 100 * outcome.total("round_trip") / words,
        }


def _tag_row(recipe: Recipe, outcome: Outcome, heads: Any, scored: Any) -> Row:
    right, known = outcome["tag_whole"], scored & outcome["tag_known"]
    return {
        "words": int(scored.sum()),
        "whole_tag": np.nan if recipe.tags.reduced else _share(right, known),
        "reduced_tag": _share(outcome["tag_reduced"], known),
        "case": _share(outcome["tag_case"], known & outcome["tag_has_case"]),
        "tags_per_word": _share(outcome["tag_count"], scored) / 100,
        "among": _share(outcome["tag_among"], known),
        "uas_right_tag": _share(heads, known & right),
        "uas_wrong_tag": _share(heads, known & ~right),
    }


def _agreement_rows(effects: Iterable[Row]) -> Iterator[Row]:
    """Where several parsers tested the same effect: whether they found the same."""
    keys = ("tags", "variant", "reference", "construction", "metric", "words", "split")
    verdicts: dict[tuple[Any, ...], dict[str, str]] = defaultdict(dict)
    for row in effects:
        if row["verdict"] != "too-few":
            verdicts[tuple(row[key] for key in keys)][row["parser"]] = row["verdict"]
    for effect, by_parser in verdicts.items():
        found = set(by_parser.values())
        if len(by_parser) > 1:
            opposed = {"better", "worse"} <= found
            yield dict(zip(keys, effect, strict=True)) | {
                "verdicts": "; ".join(f"{parser}: {v}" for parser, v in by_parser.items()),
                "agreement": "agree" if len(found) == 1 else "conflict" if opposed else "partly",
            }
