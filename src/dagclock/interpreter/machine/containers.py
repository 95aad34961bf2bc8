"""Reading and changing lists, tuples and dicts that may be only partly known."""

import operator
from collections.abc import Callable, Iterable

from dagclock.interpreter.machine.compute import compute, first_unknown
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Call,
    Dict,
    Imported,
    List,
    Model,
    Names,
    Opaque,
    Perhaps,
    Set,
    Stream,
    Value,
    View,
    changeable,
)

MUTATORS = frozenset(
    """add append clear discard extend insert pop popitem remove reverse setdefault sort update
    difference_update intersection_update symmetric_difference_update
    __setitem__ __delitem__ __ior__ __iadd__""".split()  # noqa: SIM905
)


def listed(values: Iterable[Value], rest: Opaque | None = None, kind: type[List] = List) -> List:
    made = kind(values)
    made.rest = rest
    return made


def items_of(state: State, value: Value) -> List:
    """What a loop over `value` sees, as a new list."""
    if isinstance(value, Opaque):
        return listed((), value.derive())
    if isinstance(value, Dict):
        value = _view(state, value, VIEWS["keys"])
    if isinstance(value, Model):
        return value.items(state)
    if not isinstance(value, str | tuple | range | List):
        return listed((), state.unknown(f"the items of a {type(value).__name__}"))
    if isinstance(value, range):
        first_unknown(state, value)
    else:
        state.spend(len(value))
    items = listed(value, getattr(value, "rest", None), Set if isinstance(value, Set) else List)
    if isinstance(value, Stream):
        forget(state, value, state.unknown("an iterator that has been used"))
    return items


def same_items(state: State, one: List, other: List) -> bool:
    state.spend(len(one) // 512)
    alike = len(one) == len(other) and one.rest is other.rest
    return alike and all(map(operator.is_, one, other))


def frozen(state: State, value: Value) -> Value:
    """A sequence as it is now, safe from later changes. Any other value is itself."""
    return items_of(state, value) if isinstance(value, List | tuple) else value


def _view(state: State, table: Dict, pick: Callable[[Value, Value], Value]) -> List:
    state.spend(len(table))
    sure = [pick(key, value) for key, value in table.items() if not isinstance(value, Perhaps)]
    doubt = table.doubt
    return listed(sure, doubt and doubt.derive(*table.values()), View)


def as_set(state: State, items: List) -> List:
    if first_unknown(state, tuple(item for item in items if not isinstance(item, Model))):
        return listed((), state.unknown("a set").derive(*items), Set)
    unique: dict[object, Value] = {}
    for item in items:
        unique.setdefault(item if isinstance(item, str | int | float | Model) else repr(item), item)
    return listed(unique.values(), items.rest, Set)


def blur(state: State, value: Value, cause: Opaque) -> None:
    """Forget the contents of `value` and of all within it: unseen code may have changed them."""
    outermost = not state.effects.blurred
    for held in changeable([value]):
        if id(held) in state.effects.blurred:
            continue
        state.effects.blurred.add(id(held))
        if isinstance(held, Model):
            held.escape(state, cause)
            continue
        state.spend(len(held))
        inner = list(held.values() if isinstance(held, Dict) else held)
        if not isinstance(held, tuple):
            forget(state, held, cause)
        for item in inner:
            if not (isinstance(held, Names) and isinstance(item, Model)) or item.holds_data:
                blur(state, item, cause)
    if outermost:
        state.effects.blurred.clear()


def forget(state: State, container: Dict | List, cause: Opaque) -> None:
    """Any item may have been replaced or added. Variables keep their functions and imports."""
    state.touch(container)
    state.spend(len(container))
    if isinstance(container, List):
        container.rest = cause.derive(*container)
        container.clear()
        return
    container.rest = cause.derive()
    for key, value in container.items():
        if not (isinstance(container, Names) and isinstance(value, Model | Imported)):
            container[key] = Perhaps(cause.line, cause.what, changeable([value]), needs=cause.needs)


def _unknown_key(state: State, key: Value) -> Opaque | None:
    """What keeps `key` from being looked up. A list or a dict, even in a tuple, is an error."""
    hashed = None if type(key) is str else compute(state, hash, key)
    return hashed if isinstance(hashed, Opaque) else None


def get_item(state: State, container: Value, key: Value) -> Value:
    if isinstance(container, Opaque):
        return container.derive()
    if isinstance(container, Model):
        return container.item(state, key)
    if isinstance(container, Dict):
        if unknown := _unknown_key(state, key):
            return unknown.derive(*container.values())
        if key in container or container.rest:
            return _sure(container.find(key))
        return state.fail(KeyError, f"KeyError: {key!r}")
    if isinstance(container, tuple | List):
        unknown = first_unknown(state, key) or getattr(container, "rest", None)
        if unknown or isinstance(container, Set):
            return (unknown or state.unknown("the order of a set")).derive(*container)
        # Indexing positions, not items, lets known items sit beside unknown ones.
        where = compute(state, range(len(container)).__getitem__, key)
        if isinstance(where, range):
            state.spend(len(where))
            return type(container)(container[index] for index in where)
        return container[where] if isinstance(where, int) else where
    return compute(state, operator.getitem, container, key)


def _sure(value: Value) -> Value:
    return value.derive() if isinstance(value, Perhaps) else value


def set_item(state: State, container: Value, key: Value, value: Value) -> None:
    if isinstance(container, Dict):
        unknown = None if isinstance(key, Model) and key.is_hashable else _unknown_key(state, key)
        if not unknown:
            state.store(container, key, value)
            container.origins.pop(key, None)
        elif isinstance(container, Names) and changeable([value]):
            # globals()[name] = thing: a name of its own, whatever it is.
            state.store(container, unknown.derive(), value)
        else:
            forget(state, container, unknown.derive(value))
    elif isinstance(container, List) and type(key) is int and 0 <= key < len(container):
        state.touch(container)
        container[key] = value if container.rest is None else container.rest
    elif isinstance(container, Imported) and container.name == "sys.modules":
        state.modules.patched.add(key if isinstance(key, str) else state.host.package)
        blur(state, value, state.unknown("a change to sys.modules"))
    elif not (isinstance(container, Model) and container.set_item(state, key, value)):
        blur(state, (container, value), state.unknown("a later change to an item"))


def delete_item(state: State, container: Value, key: Value) -> None:
    if isinstance(container, Dict) and not _unknown_key(state, key):
        state.touch(container, (key,))
        container.pop(key, None)
    else:
        blur(state, container, state.unknown("the removal of an item"))


def update(state: State, table: Dict, other: Value) -> None:
    """`table.update(other)`."""
    if not isinstance(other, Dict):
        pairs = items_of(state, other)
        other = Dict()
        for pair in pairs:
            set_item(state, other, get_item(state, pair, 0), get_item(state, pair, 1))
        other.rest = other.rest or pairs.rest
    if other.rest and other is not table:
        forget(state, table, other.rest)
    state.touch(table, tuple(other))
    state.spend(len(other) // 4)
    table.update(other)
    for key in other.keys() - other.origins.keys():
        table.origins.pop(key, None)
    table.origins.update(other.origins)


def merged(state: State, *tables: Value) -> Dict:
    made = Dict()
    for table in tables:
        if type(table) is Dict and not (made or table.rest):
            state.spend(len(table) // 4)
            made.update(table)
            made.origins.update(table.origins)
        else:
            update(state, made, table)
    return made


def extend(state: State, target: List, other: Value) -> None:
    items = items_of(state, other)
    state.touch(target)
    target.extend(items)
    if isinstance(items, Set) and len(items) > 1 and not items.rest:
        items.rest = state.unknown("the order of a set")
    target.rest = items.rest.derive(target.rest) if items.rest else target.rest


def contains(state: State, container: Value, item: Value) -> Value:
    if isinstance(container, Dict) and not _unknown_key(state, item):
        if item not in container:
            return container.rest or False
        return _sure(container[item]) if isinstance(container[item], Perhaps) else True
    if isinstance(container, Model):
        return container.contains(state, item)
    if isinstance(container, List):
        container = listed(items := items_of(state, container), items.rest)
    return compute(state, operator.contains, container, item)


def copied(state: State, value: Value, *, deep: bool) -> Value:
    def inner(item: Value) -> Value:
        return copied(state, item, deep=True) if deep and not isinstance(item, Opaque) else item

    if isinstance(value, Dict):
        made = merged(state, value)
        made.update({key: inner(item) for key, item in value.items()})
        return made
    if isinstance(value, tuple | List):
        state.spend(len(value))
        items = map(inner, value)
        return listed(items, value.rest, type(value)) if isinstance(value, List) else tuple(items)
    return value.copy(state, inner) if isinstance(value, Model) else value


def call_method(state: State, container: Dict | List, name: str, call: Call) -> Value:
    args = call.args
    if name == "copy":
        return copied(state, container, deep=False)
    if isinstance(container, Dict) and not call.more:
        if name == "update":
            update(state, container, merged(state, *args, call.keywords))
            return None
        if name in VIEWS:
            container.views += (view := _view(state, container, VIEWS[name]),)
            state.spend(len(container.views) // 128)
            return view
        if name in ("get", "pop", "setdefault") and args and not _unknown_key(state, args[0]):
            return _look_up(state, container, name, *args[:2])
    elif type(container) is List and len(args) == 1 and name in ("append", "extend"):
        extend(state, container, (args[0],) if name == "append" else args[0])
        return None
    inner = container.values() if isinstance(container, Dict) else container
    result = (first_unknown(state, tuple(args[:1])) or call.result()).derive(*inner, *args)
    if name in MUTATORS:
        forget(state, container, call.result())
    return result


VIEWS: dict[str, Callable[[Value, Value], Value]] = {
    "keys": lambda key, _: key,
    "values": lambda _, value: value,
    "items": lambda key, value: (key, value),
}


def _look_up(state: State, table: Dict, name: str, key: Value, *default: Value) -> Value:
    if name == "pop" and not default:
        found = get_item(state, table, key)
    else:
        found = _sure(table.find(key, *default))
    if name == "pop":
        delete_item(state, table, key)
    elif name == "setdefault":
        state.store(table, key, found)
    return found
