"""Picks, among a build's failures, those from which the rest may follow."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from dagclock.book.report import Failure

_OF_CODE = re.compile(r"(?:this cell failed|cannot check .*? against `.*?`): (.*)", re.DOTALL)
_UNKNOWN_DIRECTIVE = "[myst.directive_unknown]"  # It may have been meant for a cell.
_PAGES_FOR_ONE_CAUSE = 3  # On fewer, the same error may be chance.


def worth_telling(failures: Mapping[Failure, str]) -> list[Failure]:
    """In order. Each comes with the fault of a DAG file that it is known to be, or with nothing."""
    ordered = sorted(failures, key=lambda failure: (failure.file, failure.line))
    first_of_fault = {failures[one]: one for one in reversed(ordered) if failures[one]}
    roots = {*first_of_fault.values(), *filter(_is_unknown_directive, ordered)}
    if not roots and (shared := set(_first_of_each_shared_error(ordered))):
        # A false claim was checked in spite of the error, and may well be the better clue.
        roots = shared | {failure for failure in ordered if "false claim:" in failure.message}
    return [failure for failure in ordered if failure in roots] or ordered


def _is_unknown_directive(failure: Failure) -> bool:
    return failure.message.endswith(_UNKNOWN_DIRECTIVE)


def _first_of_each_shared_error(failures: Iterable[Failure]) -> Iterable[Failure]:
    """One that many pages meet comes from what they share: a DAG file, or the library."""
    by_error = defaultdict(list)
    for failure in failures:
        if found := _OF_CODE.fullmatch(failure.message):
            by_error[found[1]].append(failure)
    for alike in by_error.values():
        if len({failure.file for failure in alike}) >= _PAGES_FOR_ONE_CAUSE:
            yield alike[0]
