"""What `ablate`, `advise` and `curve` have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from rehang.harness.execution.plan import Trial
from rehang.harness.execution.runner import Runner
from rehang.harness.store.write_run import Analysis
from rehang.harness.study.settings import Request
from rehang.harness.study.setup import Setup
from rehang.harness.study.splits import Split
from rehang.harness.study.systems import System


class Experiment(ABC):
    """It asks for trials and says what to compare. `conducting` does all the rest."""

    kind: ClassVar[str]
    tunes: ClassVar[bool] = False

    def __init__(self, request: Request) -> None:
        self.setup = Setup(request, tuning=self.tunes)
        self.files: dict[str, str] = {}
        """Further files for the run folder, by name."""

    @abstractmethod
    def first_trials(self) -> list[Trial]:
        """The trials that are known before any result is."""

    @abstractmethod
    def analyse(self, runner: Runner) -> Analysis:
        """Run the first trials, and any that their results call for."""


def trials_of(systems: Iterable[System], seeds: list[int], split: Split) -> list[Trial]:
    return [Trial(system, seed, split) for system in systems for seed in seeds]
