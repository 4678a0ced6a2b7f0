"""Measuring how far annotators agree."""

from __future__ import annotations

from pathlib import Path

from rehang.audit.agreement.measuring import measure_agreement
from rehang.audit.agreement.result import KIND, OUTPUTS, Agreement, save_agreement
from rehang.harness.store.run_folder import RunFolder
from rehang.reports.report import write_report
from rehang.treebank.reading import ReadOptions
from rehang.treebank.scheme import Scheme
from rehang.treebank.sources import Source


def agree(
    *annotators: Source,
    out: str | Path | None = None,
    punctuation: bool = True,
    study: str | Path | None = None,
    scheme: str | Path | Scheme | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> Agreement:
    """Agreement on heads and labels, and the patterns of disagreement. No side counts as gold.

    Args:
        annotators: A treebank for each. They may overlap only in part, and be unfinished.
        out: The folder for the report, and for a review file on the first annotator's trees.
        study: A study file, for its constructions and its scheme.
    """
    options, constructions = ReadOptions(scheme, encoding, skip_invalid), {}
    if study is not None:
        from rehang.harness.study.request import study_for_reading

        settings = study_for_reading(study, options)
        options, constructions = settings.read_options, settings.constructions
        punctuation = punctuation and settings.punctuation
    agreement = measure_agreement(annotators, options, constructions, punctuation)
    if out is not None:
        with RunFolder(Path(out), KIND, OUTPUTS) as folder:
            save_agreement(agreement, folder)
        write_report(out)
    return agreement
