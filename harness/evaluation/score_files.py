"""Scoring other people's parses, and testing each later one against the first."""

from __future__ import annotations

import logging
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rehang.harness.evaluation.constructions import ALL
from rehang.harness.evaluation.metrics import METRICS, Parse
from rehang.harness.evaluation.scoreboard import Comparison, Row, Scoreboard, SystemName
from rehang.harness.evaluation.scored_sentences import annotated_in_gold, valid_in_all
from rehang.harness.evaluation.verdicts import MARGIN
from rehang.harness.store.fingerprint import SHOWN, data_digest, digest, signature
from rehang.treebank.arrays import Coded, Words
from rehang.treebank.disk.files import readable
from rehang.treebank.sentence import MARK
from rehang.treebank.sources import Source, is_path
from rehang.treebank.treebank import Treebank

log = logging.getLogger("rehang")

SEED = 1
"""A parse that was handed in stands in the tables as one seed of a variant named after its file."""
OWN_TOKENS = "Tokens or sentence breaks differ from the gold."


def system_names(sources: Sequence[Source]) -> list[str]:
    """File names, or whole paths where two are named alike, with a number if even those are."""
    paths = [
        readable(str(s)) if is_path(s) else s.name if isinstance(s, Treebank) else "system"
        for s in sources
    ]
    numbered = [f"{path} ({number})" for number, path in enumerate(paths, 1)]
    choices = [Path(path).name for path in paths], paths, numbered
    return next(names for names in choices if len(set(names)) == len(names))


def _has_marks(labels: Coded) -> bool:
    return any(MARK in label for label in labels.values)


class ScoredFiles:
    def __init__(
        self,
        gold: Treebank,
        systems: Mapping[str, Treebank],
        own_constructions: Mapping[str, Any],
        *,
        punctuation: bool = True,
        margin: float = MARGIN,
    ) -> None:
        valid, *parses = valid_in_all([gold, *systems.values()])
        self.gold, *parses = annotated_in_gold(valid, parses)
        self._own_constructions = own_constructions
        self.skipped = len(gold) + len(gold.skipped) - len(valid)
        self.unannotated = len(valid) - len(self.gold)
        words = Words(self.gold.sentences, gold.scheme)
        self.board = Scoreboard(
            words, own_constructions=own_constructions, punctuation=punctuation, margin=margin
        )
        self._parses = {
            SystemName("", "", called): Parse.of(system, self.gold, words, punctuation)
            for called, system in zip(systems, parses, strict=True)
        }
        for name, parse in self._parses.items():
            self.board.add(name, SEED, parse)
            if _has_marks(parse.labels) and not _has_marks(words.column["labels"]):
                log.warning("%s has marks on its labels. Undo its transforms first.", name.variant)

    def _comparisons(self) -> list[Comparison]:
        first, *later = self._parses
        return [Comparison(name, first) for name in later]

    def signature(self) -> str:
        return signature(
            command="score",
            scheme=self.gold.scheme.name,
            punct="yes" if self.board.punctuation else "no",
            gold=data_digest(self.gold)[:SHOWN],
        )

    def summaries(self) -> list[Row]:
        """For each system: its overall scores, each construction's, and its effects."""
        accuracy, effects = (
            list(self.board.accuracy_rows()),
            self.board.effect_rows(self._comparisons()),
        )
        stamp, summaries = self.signature(), []
        for name in self._parses:
            constructions: dict[str, Row] = {}
            for row in accuracy:
                if row["variant"] == name.variant:
                    scores = constructions.setdefault(row["construction"], {"words": row["words"]})
                    scores[row["metric"]] = _number(row["score"])
                    scores[f"{row['metric']}_interval"] = [
                        _number(row["low"]),
                        _number(row["high"]),
                    ]
            hits = self.board.hits[name][SEED]
            summaries.append(
                {
                    "system": name.variant,
                    **{key: constructions[ALL][key] for key in ("words", *METRICS)},
                    "clas": _number(hits.clas(self.board.constructions[ALL])),
                    "own_tokens": self._parses[name].content_words is not None,
                    "skipped_sentences": self.skipped,
                    "unannotated_sentences": self.unannotated,
                    "constructions": constructions,
                    "effects": [_effect(row) for row in effects if row["variant"] == name.variant],
                    "signature": stamp,
                }
            )
        return summaries

    def publish(self, out: Path, inputs: Sequence[Path]) -> None:
        from rehang.harness.store.run_folder import RunFolder
        from rehang.harness.store.write_run import OUTPUTS, STUDY, About, Analysis, RunWriter

        notes = ["Each system is one parse, so only the text was resampled."]
        if self.skipped:
            notes.append(f"{self.skipped:,} invalid sentences were left out of all the files.")
        if self.unannotated:
            notes.append(
                f"{self.unannotated:,} sentences that the gold does not yet annotate were left "
                "out of all the files."
            )
        if any(parse.content_words is not None for parse in self._parses.values()):
            notes.append(
                f"{OWN_TOKENS} The scores over all words are F1; "
                "those of a construction are the share of its gold words that are right."
            )
        parses = [
            (name, p.parent.tolist(), p.labels.map(str).tolist())
            for name, p in self._parses.items()
        ]
        with RunFolder(out, "score", set(OUTPUTS) - {STUDY}, inputs) as folder:
            writer = RunWriter(folder)
            for name, parse in self._parses.items():
                writer.add_prediction(self.board, name, SEED, parse)
            stamp = f"{self.signature()}|systems:{digest(parses)[:SHOWN]}"
            gold = self.gold
            about = About(
                gold.name, gold.scheme.source, self._own_constructions, {"test": gold.name}, notes
            )
            writer.finish([self.board], Analysis(self._comparisons()), about, stamp)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value


def _effect(row: Row) -> Row:
    names = {key: row[key] for key in ("reference", "construction", "metric", "words", "verdict")}
    return names | {
        key: _number(row[key]) for key in ("delta", "se", "low", "high", "p", "more_words")
    }
