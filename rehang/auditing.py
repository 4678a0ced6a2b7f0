"""Finding annotation errors."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import ParamSpec

from rehang.audit import finding
from rehang.audit.result import Audit
from rehang.reports.report import write_report

Arguments = ParamSpec("Arguments")


def _with_review_page(find: Callable[Arguments, Audit]) -> Callable[Arguments, Audit]:
    """The audit cannot draw its own page: `reports` stands above it."""

    @wraps(find)
    def find_and_report(*arguments: Arguments.args, **options: Arguments.kwargs) -> Audit:
        audit = find(*arguments, **options)
        if (out := signature(find).bind(*arguments, **options).arguments.get("out")) is not None:
            write_report(Path(out))
        return audit

    return find_and_report


find_errors = _with_review_page(finding.find_errors)
