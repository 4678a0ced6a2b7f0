"""The conformance check, for built-in transforms, users' rules and plug-ins alike."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from rehang.transforms.engine.composition import Composition
from rehang.transforms.engine.stage import Stage, Step, open_tree
from rehang.transforms.protocol import Tally, Transform
from rehang.treebank.annotation import finished_trees
from rehang.treebank.sentence import ROOT, Sentence, is_tree
from rehang.treebank.treebank import Treebank

MOST_LEFT = 0.01
SHOWN = 5
SCRAMBLED = 2_000


@dataclass(frozen=True)
class Check:
    tally: Tally
    problems: list[str]
    failures: list[Sentence]
    """The shortest sentences with an instance that would not come back."""

    @property
    def ok(self) -> bool:
        return not self.problems


def check_transform(transform: Transform | Sequence[Transform], treebank: Treebank) -> Check:
    """Try one transform, or a composition, on a treebank.

    Gold trees must come back exactly, with at most 1% of instances left as they are; `undo` must
    leave a tree with no marks alone, and make a tree of one with wrong marks.
    """
    transforms = [transform] if isinstance(transform, Transform) else list(transform)
    name = "+".join(one.name for one in transforms)
    if unfit := [one.name for one in transforms if not one.supports(treebank.scheme)]:
        problem = f"{unfit[0]} does not support the scheme {treebank.scheme.name}."
        return Check(Tally(name, 0, 0), [problem], [])
    treebank = finished_trees(treebank)
    composition = Composition(transforms, treebank.scheme)
    problems, tallies = [], []
    failed: set[int] = set()
    before: Sequence[Sentence] = treebank.sentences
    for stage, steps in composition.steps(before, marked=True):
        tallies.append(composition.tally(stage, steps))
        wrong = [i for i, step in enumerate(steps) if stage.undo(step.sentence) != before[i]]
        failed.update(wrong, (i for i, s in enumerate(steps) if s.transformed < s.instances))
        found = [f"{len(wrong):,} sentences do not come back."] if wrong else []
        found += _problems(stage, steps, tallies[-1])
        problems += [f"{stage.transform.name}: {problem}" for problem in found]
        before = [step.sentence for step in steps]
    shortest = sorted(failed, key=lambda index: (len(treebank[index]), index))[:SHOWN]
    total = Tally(name, sum(t.instances for t in tallies), sum(t.transformed for t in tallies))
    return Check(total, problems, [treebank[index] for index in shortest])


def _problems(stage: Stage, steps: Sequence[Step], tally: Tally) -> Iterator[str]:
    left = tally.instances - tally.transformed
    if left > MOST_LEFT * tally.instances:
        yield f"{left:,} of {tally.instances:,} instances would not come back; 1% at most may."
    if broken := sum(not is_tree(step.sentence.heads) for step in steps):
        yield f"apply made {broken:,} sentences that are no trees."
        return
    random = Random(0)
    sample = [step.sentence for step in random.sample(steps, min(len(steps), SCRAMBLED))]
    marks = sorted({mark for step in steps for mark in step.marks.values() if mark})
    trials: dict[str, Callable[[], bool]] = {
        "undo changes a tree that has no marks": lambda: all(_left_alone(stage, s) for s in sample),
        "undo of wrong marks gives no well-formed tree": lambda: (
            not marks or all(_survives(stage, s, marks, random) for s in sample)
        ),
        "it cannot be pickled for a worker": lambda: bool(pickle.dumps(stage.transform)),
    }
    for problem, trial in trials.items():
        try:
            if not trial():
                yield f"{problem}."
        except Exception as error:  # A plug-in may fail in any way, and that is the finding.
            yield f"{problem} ({error!r})."


def _left_alone(stage: Stage, sentence: Sentence) -> bool:
    tree, untouched = open_tree(sentence, stage.scheme), open_tree(sentence, stage.scheme)
    stage.transform.undo(tree)
    return (tree.heads, tree.labels) == (untouched.heads, untouched.labels)


def _survives(stage: Stage, sentence: Sentence, marks: Sequence[str], random: Random) -> bool:
    share = random.random()
    wrong = {
        w: random.choice(marks) for w in range(1, len(sentence) + 1) if random.random() < share
    }
    back = stage.undo_by(sentence, wrong)
    roots = max(sentence.heads.count(ROOT), 1) if stage.scheme.single_root else len(sentence)
    return is_tree(back.heads) and back.heads.count(ROOT) <= roots and all(back.labels)
