"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

TreebankPath = Annotated[
    Path, Argument(metavar="TREEBANK", help="A file, a folder of files, or - for standard input.")
]
OutFile = Annotated[Path, Option("--out", "-o", metavar="FILE", help="The file to write.")]
OutFolder = Annotated[
    Path, Option("--out", "-o", metavar="DIR", help="The folder for the results.")
]
Json = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]
Details = Annotated[
    bool, Option("--details", help="Print every table and note, not only the answer.")
]

SchemeName = Annotated[
    str | None,
    Option(
        "--scheme",
        metavar="NAME|FILE",
        help="A built-in scheme, none, or a TOML file. By default it follows from the labels.",
    ),
]
Encoding = Annotated[
    str | None,
    Option("--encoding", metavar="NAME", help="If the text is not UTF-8."),
]
SkipInvalid = Annotated[bool, Option("--skip-invalid", help="Go on without broken sentences.")]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        metavar="N",
        help="At most this many workers. By default, as many as cores and memory allow.",
    ),
]
Cluster = Annotated[
    str | None,
    Option(
        "--cluster",
        metavar="ADDRESS",
        help="Send the trainings to a Dask scheduler, tcp://host:port.",
    ),
]
DryRun = Annotated[bool, Option("--dry-run", help="List the cells and train nothing.")]

StudyTreebank = Annotated[
    Path | None,
    Argument(metavar="TREEBANK", help="A file or a folder. A study file may name it instead."),
]
StudyTreebanks = Annotated[
    list[Path] | None,
    Argument(
        metavar="TREEBANK...",
        help="Files or folders, or a folder of treebanks. A study file may name them instead.",
    ),
]
StudyFile = Annotated[
    Path | None, Option("--study", metavar="FILE", help="Settings in TOML. Options override them.")
]
Test = Annotated[Path | None, Option("--test", metavar="FILE", help="The test set.")]
Variants = Annotated[
    list[str] | None,
    Option(
        "--transform",
        "-t",
        metavar="NAME",
        help="A variant to try; a+b is a combination, and vote:baseline,a,b a vote.",
    ),
]
TagSources = Annotated[
    list[str] | None,
    Option("--tags", metavar="SOURCE", help="The tags that the parser sees. Default: gold."),
]
Lexicon = Annotated[
    Path | None, Option("--lexicon", metavar="FILE", help="A dictionary: lemma, tag, form in TSV.")
]
Parsers = Annotated[
    list[str] | None, Option("--parser", "-p", metavar="NAME", help="Default: beam.")
]
Inverse = Annotated[
    str | None,
    Option("--inverse", metavar="marks|learned", help="How transforms are undone. Default: marks."),
]
Seeds = Annotated[
    int | None,
    Option(
        "--seeds",
        metavar="N",
        help="Seeds for every variant. By default one, and more where they could decide.",
    ),
]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="The first seed. Default: 1.")]
Folds = Annotated[
    int | None, Option("--folds", metavar="K", help="For cross-validation. Default: 5.")
]
Split = Annotated[
    str | None,
    Option(
        "--split",
        metavar="auto|given|folds|every-tenth",
        help="given scores only the test set. By default, every word is scored.",
    ),
]
Margin = Annotated[
    float | None,
    Option("--margin", metavar="POINTS", help="Effects within it are negligible. Default: 0.25."),
]
Budget = Annotated[
    int | None,
    Option(
        "--budget",
        metavar="TRAININGS",
        help="Add no seeds beyond so many trainings on a treebank. Default: 10 for each system.",
    ),
]
NoPunct = Annotated[bool, Option("--no-punct", help="Leave punctuation out of the scores.")]
Transforms = Annotated[
    list[str] | None,
    Option("--transform", "-t", metavar="NAME", help="A transform; several apply in order."),
]
