import json
from typing import Any

import rehang
from rehang.cli import options
from rehang.treebank.errors import Problem, RehangError


def command(
    treebank: options.TreebankPath,
    as_json: options.Json = False,
    scheme: options.SchemeName = None,
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Count a treebank's words and constructions, and list its faults."""
    from rehang.reports.text.terminal import print_table

    facts = rehang.inspect(treebank, scheme=scheme, encoding=encoding)
    problems = facts["problems"]
    if as_json:
        print(json.dumps(facts, indent=1, ensure_ascii=False))
    elif skip_invalid or not problems:
        rows = [(k.replace("_", " "), str(v)) for k, v in facts.items() if type(v) in (int, str)]
        print_table(["treebank", treebank.name], [*rows, ("invalid sentences", str(len(problems)))])
        counts = [(name, str(words)) for name, words in facts["constructions"].items()]
        print_table(["construction", "words"], counts)
    if not as_json:
        if facts["text_withheld"]:
            print("The text is withheld: nearly every form is _. Restore it to train or audit.")
        _list("Not yet annotated, so left out of training and scoring:", facts["unannotated"])
        _list("Invalid, so left out with --skip-invalid:", problems if skip_invalid else [])
    if problems and not skip_invalid:
        raise RehangError(
            f"{len(problems)} of {len(problems) + facts['sentences']} sentences are invalid. "
            f"Mend them, or pass --skip-invalid to go on without them.\n{_lines(problems)}"
        )


def _list(title: str, problems: list[dict[str, Any]]) -> None:
    if problems:
        print(f"\n{title}\n{_lines(problems)}")


def _lines(problems: list[dict[str, Any]]) -> str:
    return "\n".join(str(Problem(**problem)) for problem in problems)
