"""What was found out, in the form that `views` makes a sentence of."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Facts(NamedTuple):
    """`case` says which thing is so. Instants among the `values` are in UTC."""

    case: str
    values: Mapping[str, Any] = {}
