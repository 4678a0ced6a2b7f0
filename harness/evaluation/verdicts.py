"""From estimated differences to intervals, corrected p-values and verdicts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rehang.harness.evaluation.metrics import Floats
from rehang.harness.evaluation.uncertainty import Estimate

ALPHA = 0.05
POWER = 0.8
ENOUGH_WORDS = 30
MARGIN = 0.25
"""Points over all words, within which an effect does not matter."""
CONSTRUCTION_MARGINS = 4
"""The margin of a construction is this many times as wide."""

BETTER, WORSE, NEGLIGIBLE, UNCLEAR, TOO_FEW = "better", "worse", "negligible", "unclear", "too-few"
NO_INSTANCES = "no-instances"


class Verdicts(NamedTuple):
    """Columns of effects.csv."""

    delta: Floats
    se: Floats
    low: Floats
    high: Floats
    p: Floats
    p_uncorrected: Floats
    verdict: NDArray[np.str_]
    detectable: Floats
    """The smallest true difference that an uncorrected test would find four times in five."""
    margin: Floats
    more_words: Floats
    """If unclear, how many more words would decide four times in five, if `delta` is true."""

    def rows(self) -> list[dict[str, Any]]:
        columns = (column.tolist() for column in self)
        return [dict(zip(self._fields, row, strict=True)) for row in zip(*columns, strict=True)]


def joined(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(*map(np.concatenate, zip(*estimates, strict=True)))


def judge(
    found: Estimate, words: NDArray[Any], is_overall: NDArray[Any], margin: float
) -> Verdicts:
    """The differences over all words are corrected as one family, and the others as another."""
    from scipy.special import ndtri, stdtr, stdtrit

    delta, se = found.value, np.sqrt(found.variance)
    critical = stdtrit(found.freedom, 1 - ALPHA / 2)
    uncorrected = 2 * stdtr(found.freedom, -abs(delta) / se)
    p, level = uncorrected.copy(), np.full(len(delta), ALPHA)
    enough = words >= ENOUGH_WORDS
    overall, local = enough & is_overall, enough & ~is_overall
    p[overall], p[local] = holm(p[overall]), benjamini_hochberg(p[local])
    # The levels at which one more of each family would be found.
    level[overall] = ALPHA / max(1, np.sum(p[overall] >= ALPHA))
    level[local] = ALPHA * (1 + np.sum(p[local] < ALPHA)) / (1 + local.sum())

    margins = np.where(is_overall, margin, margin * CONSTRUCTION_MARGINS)
    is_negligible = abs(delta) + critical * se < margins
    verdict = np.select(
        [~enough, is_negligible, p >= ALPHA, delta > 0],
        [TOO_FEW, NEGLIGIBLE, UNCLEAR, BETTER],
        WORSE,
    )
    deciding_se = np.maximum(
        abs(delta) / (ndtri(1 - level / 2) + ndtri(POWER)),
        (margins - abs(delta)) / (ndtri(1 - ALPHA / 2) + ndtri(POWER)),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        more = words * ((se / deciding_se) ** 2 - 1).clip(0.1)
        unit = 10 ** np.floor(np.log10(more) - 1).clip(0)
        more = np.where(verdict == UNCLEAR, np.ceil(more / unit) * unit, np.nan)
    low, high = (delta - critical * se).clip(-100), (delta + critical * se).clip(max=100)
    detectable = (critical + stdtrit(found.freedom, POWER)) * se
    return Verdicts(delta, se, low, high, p, uncorrected, verdict, detectable, margins, more)


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def benjamini_hochberg(p: Floats) -> Floats:
    # scipy.stats has this, and takes longer to import than `score` takes to run.
    order = np.argsort(-p, kind="stable")
    stepped = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
