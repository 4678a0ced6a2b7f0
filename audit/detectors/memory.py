"""A memory-based learner with TiMBL's defaults, applied to the instances that it holds.

The distance of two instances is the sum of the gain ratios of the features in which they differ.
The nearest instances vote, and here those are the ones equal to the instance. On a tie the next
distance votes too. If that gives no sole winner, the most frequent of the first tied labels wins.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rehang.audit.corpus import NONE, Floats, Ints, firsts, number, sole_winners

TOLERANCE = 1e-12


class Memory:
    """Instances with equal features are one type, which holds their votes."""

    def __init__(self, features: Sequence[Ints], labels: Ints) -> None:
        self.features = features
        self.labels = labels
        weighted = [(gain_ratio(column, labels), column) for column in features]
        weighted = [feature for feature in weighted if feature[0] > TOLERANCE]
        self._weighted = sorted(weighted, key=lambda feature: -feature[0])
        self.types = number(np.zeros_like(labels), *(column for _, column in weighted))
        self.examples = firsts(self.types)
        ballots = number(self.types, labels)
        first = firsts(ballots)
        self.votes = pd.DataFrame(
            {"type": self.types[first], "label": labels[first], "votes": np.bincount(ballots)}
        )

    def classify(self) -> Ints:
        """The label that the learner gives to each of its instances."""
        chosen = winners(self.votes, len(self.examples))
        tied = np.flatnonzero(chosen == NONE)
        own = self.votes[chosen[self.votes["type"]] == NONE]
        wider = pd.concat([own, self._next_votes(tied)])
        wider = wider.groupby(["type", "label"], sort=False).sum().reset_index()
        chosen[tied] = winners(wider, len(chosen))[tied]

        own = own[chosen[own["type"]] == NONE]
        own = own.assign(frequency=np.bincount(self.labels)[own["label"]])
        best = own.sort_values(["votes", "frequency"], ascending=False, kind="stable")
        best = best.drop_duplicates("type")
        chosen[best["type"]] = best["label"]
        return chosen[self.types]

    def _next_votes(self, asking: Ints) -> pd.DataFrame:
        """For each of these types, the votes of the nearest other types."""
        columns = [column[self.examples] for _, column in self._weighted]
        search = _NeighbourSearch(columns, [weight for weight, _ in self._weighted], self.votes)
        return search.nearest_votes(asking)


def winners(votes: pd.DataFrame, types: int) -> Ints:
    type_, label, count = (votes[name].to_numpy() for name in ("type", "label", "votes"))
    return sole_winners(type_, label, count, types)


def gain_ratio(feature: Ints, labels: Ints) -> float:
    split = _entropy(np.bincount(feature))
    gain = _entropy(np.bincount(labels)) + split - _entropy(np.bincount(number(feature, labels)))
    return max(gain, 0.0) / split if split > TOLERANCE else 0.0


def _entropy(counts: Ints) -> float:
    shares: Floats = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


class _NeighbourSearch:
    """Finds the nearest neighbours of many types at once, in time linear in the memory.

    Feature by feature, it either splits all types into groups that agree in the feature, or lets
    them differ and pays the weight. Splitting comes first, so that near neighbours are found
    early and the dearer branches can be dropped.
    """

    def __init__(self, columns: list[Ints], weights: list[float], votes: pd.DataFrame) -> None:
        self.columns, self.weights, self.votes = columns, weights, votes
        self.nearest = np.full(votes["type"].nunique(), np.inf)
        self.found: list[tuple[float, Ints, Ints, Ints]] = []

    def nearest_votes(self, asking: Ints) -> pd.DataFrame:
        types: Ints = np.arange(len(self.nearest))
        self._descend(0, 0.0, types, np.zeros_like(types), asking)
        askers, members = [], []
        for leaf, (distance, types, groups, asking) in enumerate(self.found):
            asking = asking[distance <= self.nearest[types[asking]] + TOLERANCE]
            askers.append(np.c_[np.full(len(asking), leaf), groups[asking], types[asking]])
            members.append(np.c_[np.full(len(types), leaf), groups, types])
        asker, member = (
            pd.DataFrame(
                np.vstack([np.empty((0, 3), int), *rows]), columns=["leaf", "group", "type"]
            )
            for rows in (askers, members)
        )
        votes = member.merge(self.votes).groupby(["leaf", "group", "label"])["votes"].sum()
        # A group holds the asking type too, whose votes must not count again.
        own = asker.merge(self.votes)
        both = [asker.merge(votes.reset_index()), own.assign(votes=-own["votes"])]
        return pd.concat(both)[["type", "label", "votes"]]

    def _descend(
        self, depth: int, distance: float, types: Ints, groups: Ints, asking: Ints
    ) -> None:
        """`asking` indexes `types` and `groups`."""
        asking = asking[distance <= self.nearest[types[asking]] + TOLERANCE]
        if not len(asking):
            return
        sizes = np.bincount(groups)
        asking = asking[sizes[groups[asking]] > 1]
        if not len(asking):
            return
        wanted = np.zeros(len(sizes), dtype=bool)
        wanted[groups[asking]] = True
        kept = np.flatnonzero(wanted[groups])
        types, groups, asking = types[kept], groups[kept], np.searchsorted(kept, asking)
        if depth == len(self.columns):
            self.nearest[types[asking]] = distance
            self.found.append((distance, types, groups, asking))
            return
        self._descend(
            depth + 1, distance, types, number(groups, self.columns[depth][types]), asking
        )
        self._descend(depth + 1, distance + self.weights[depth], types, groups, asking)
