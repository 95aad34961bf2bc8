"""Assets and datasets, in the normal form in which Airflow compares them."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.rules.notes import Invalid, NotKnown, Raises, known, spelled
from dagclock.errors import InvalidSchedule, Unknowable
from dagclock.interpreter.machine.values import List, Opaque, Perhaps, Value
from dagclock.model.assets import Asset, Combination, Condition
from dagclock.model.dag_rules import DagRules

NOT_ASCII = "an asset's URI must be ASCII, and {!r} is not"


def _normal_uri(uri: str, rules: DagRules) -> str:
    """Raises `InvalidSchedule` on a URI that this version refuses."""
    longest = 1500 if rules.assets_have_names else 3000
    if not uri.strip() or len(uri) > longest:
        raise Raises(ValueError, f"an asset's URI must have 1 to {longest} characters")
    if rules.assets_are_ascii and not uri.isascii():
        raise Raises(ValueError, NOT_ASCII.format(uri))
    try:
        parts = urlsplit(uri)
    except ValueError as problem:
        raise Raises(ValueError, f"{uri!r} is not a URI: {problem}") from None
    if not parts.scheme or parts.scheme.startswith("x-"):
        return uri
    if parts.scheme == "airflow":
        raise Raises(ValueError, f"{uri!r} has the scheme that Airflow keeps for itself")
    keeps_user = rules.uris_keep_user and not parts.password
    return parts._replace(
        netloc=parts.netloc if keeps_user else parts.netloc.rpartition("@")[2],
        path=parts.path.rstrip("/") or "/",
        query=urlencode(sorted(parse_qsl(parts.query))),
        fragment="",
    ).geturl()


def is_condition(value: Value) -> bool:
    return isinstance(value, List | tuple) or (isinstance(value, Constructed) and value.is_asset)


def condition_from(value: Value, rules: DagRules, line: int) -> Condition:
    """An asset, a list of them (all are needed), or an expression with `&` and `|`."""
    value = known(value, line)
    if isinstance(value, List | tuple):
        parts = tuple(condition_from(_asset_like(item, line), rules, line) for item in value)
        return parts[0] if len(parts) == 1 else Combination(parts, needs_all=True)
    value = _asset_like(value, line)
    if value.is_combination:
        parts = tuple(condition_from(_asset_like(item, line), rules, line) for item in value.args)
        return Combination(parts, needs_all=value.kind.endswith("All"))
    if value.kind.endswith(("Alias", "ref")):
        raise NotKnown(Opaque(value.line, f"which assets {value.kind}(...) stands for"))
    asset = asset_from(value, rules)
    if not asset.uri.isascii():  # Where making one is allowed, storing it still fails.
        raise Invalid(NOT_ASCII.format(asset.uri))
    return asset


def _asset_like(value: Value, line: int) -> Constructed:
    made = known(value, line)
    if not (isinstance(made, Constructed) and made.is_asset):
        raise InvalidSchedule(f"{spelled(made)} is not an asset or a dataset")
    return made


def asset_from(made: Constructed, rules: DagRules) -> Asset:
    # `from airflow import Dataset` gives Airflow 3's Asset, whose second argument is its URI.
    named = rules.assets_have_names or made.kind == "Asset"
    given = dict(zip(("name", "uri") if named else ("uri",), made.args, strict=False))
    is_known = named == rules.assets_have_names  # Else its import has failed.
    for key, value in made.keywords.named().items():
        is_wrong = key in given or (is_known and key not in rules.asset_arguments)
        if is_wrong and not isinstance(value, Perhaps):
            raise Raises(TypeError, f"a {made.kind} has no use for the argument {key}")
    if len(made.args) > 2:
        raise Raises(TypeError, f"a {made.kind} takes at most two arguments by position")
    given |= made.keywords.named()
    name, uri = (known(given.get(key), made.line) for key in ("name", "uri"))
    if named and not isinstance(uri, str | None):
        raise Unknowable(f"Airflow 3 takes {spelled(uri)} for the asset's URI")
    name, uri = uri if name is None else name, name if uri is None else uri
    if not (isinstance(name, str) and isinstance(uri, str)):
        raise InvalidSchedule(f"an asset is named by text, not by {spelled(uri)}")
    uri = _normal_uri(uri, rules)
    if rules.assets_have_names and name in ("self", "context"):
        raise InvalidSchedule(f"an asset cannot be named {name!r}")
    if rules.assets_are_ascii and not name.isascii():
        raise InvalidSchedule(f"an asset's name must be ASCII, and {name!r} is not")
    return Asset(uri, name if rules.assets_have_names else uri)


def assets_within(value: Value) -> list[Constructed]:
    """Every asset, alias and timetable in a schedule, at any depth."""
    items = value if isinstance(value, List | tuple) else [value]
    made = [item for item in items if isinstance(item, Constructed)]
    return made + [found for item in made for found in assets_within(tuple(item.parts))]
