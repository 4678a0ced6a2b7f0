"""A vote: several parses of a sentence elect one tree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rehang.treebank.sentence import is_tree

Ballot = tuple[Sequence[int], Sequence[str]]
"""One voter's heads and labels."""

SEED_STEP = 1_009
"""Between the seeds of a variant that votes more than once."""


def seed_offsets(voters: Sequence[object]) -> list[int]:
    """A variant's first vote has the plain seed, so it shares that variant's own training."""
    return [SEED_STEP * voters[:place].count(voter) for place, voter in enumerate(voters)]


def elect(ballots: Sequence[Ballot], single_root: bool) -> Ballot:
    """The tree whose arcs have most votes, each with the label that most of its voters gave.

    Ties go to the earlier voters.
    """
    heads = ballots[0][0]
    if any(other != heads for other, _ in ballots) or not is_tree(heads):
        heads = _elected_heads(ballots, single_root)
    labels = []
    for word, head in enumerate(heads):
        given = [theirs[word] for voted, theirs in ballots if voted[word] == head]
        given = given or [theirs[word] for _, theirs in ballots]
        labels.append(given[0] if len(set(given)) == 1 else Counter(given).most_common(1)[0][0])
    return heads, labels


def _elected_heads(ballots: Sequence[Ballot], single_root: bool) -> list[int]:
    from rehang.parsers.spanning_tree import best_heads

    size = len(ballots[0][0])
    votes = np.zeros((size, size + 1))
    for place, (heads, _) in enumerate(ballots, 1):
        voted = np.array(heads)
        words = np.flatnonzero((voted >= 0) & (voted <= size))
        # All that breaks ties adds up to less than one vote.
        votes[words, voted[words]] += 1 + 0.5**place / (size + 1)
    return best_heads(votes, single_root)
