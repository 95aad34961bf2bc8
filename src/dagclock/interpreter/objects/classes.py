"""Classes that the file defines. Plain ones are followed; one built on unseen code is not."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dagclock.interpreter.machine.containers import blur, merged
from dagclock.interpreter.machine.effects import lazily
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Attributes,
    Call,
    Dict,
    List,
    Method,
    Model,
    Names,
    Opaque,
    Value,
    changeable,
)
from dagclock.interpreter.objects.calls import call_back, call_unseen, invoke
from dagclock.interpreter.objects.functions import Function, Partial

TRANSPARENT_BASES = ("builtins.object", "abc.ABC")
ENUM_BASES = ("enum.Enum", "enum.IntEnum", "enum.StrEnum")
HOOKS = {"__new__", "__getattribute__", "__setattr__", "__init_subclass__"}
# The special methods that the reader calls when Python would.
FOLLOWED = {"__init__", "__post_init__", "__call__", "__enter__", "__exit__"}


@dataclass(eq=False)
class Descriptor(Model):
    """A function under `@staticmethod`, `@classmethod`, `@property` or `@cached_property`."""

    kind: str
    function: Value


@dataclass(eq=False)
class Class(Model):
    name: str
    bases: list[Value]
    names: Names
    annotated: list[str]
    methods: tuple[Model, ...]  # As its body defines them, without their decorators.
    # Set for a dataclass or a NamedTuple, whose constructor takes these.
    fields: list[str] | None = None
    members: dict[str, "Instance"] = field(default_factory=dict)  # Of an enum.
    label = "a class"
    holds_data = True

    def __post_init__(self) -> None:
        described = [each.function for each in self.names.values() if isinstance(each, Descriptor)]
        for value in (*self.names.values(), *self.methods):
            if isinstance(value, Function) and value not in described:
                value.parent_view = lambda instance: Inherited(self, instance)
        if self.built_on("typing.NamedTuple"):
            self.fields = self.annotated
        if self.is_enum:
            by_value: dict[object, Instance] = {}
            for name, value in self.names.named().items():
                if not (name.startswith("_") or isinstance(value, Function | Descriptor)):
                    member = Instance(self, Attributes({"name": name, "value": value}))
                    key = value if isinstance(value, str | int) else member
                    self.members[name] = by_value.setdefault(key, member)

    @property
    def runs_code(self) -> bool:  # type: ignore[override]
        return self.is_plain and bool({"__init__", "__post_init__"} & self.names.keys())

    @property
    def is_enum(self) -> bool:
        # An `__init__` or a `__new__` would give the members more than their values.
        simple = not {"__init__", *HOOKS} & self.names.keys() and not self.names.doubt
        return simple and len(self.bases) <= 2 and self.built_on(*ENUM_BASES)

    @property
    def parent(self) -> "Class | None":
        return next((base for base in self.bases if isinstance(base, Class)), None)

    def built_on(self, *keys: str) -> bool:
        return any(getattr(base, "key", None) in keys for base in self.bases) or bool(
            self.parent and self.parent.built_on(*keys)
        )

    @property
    def is_plain(self) -> bool:
        known = (*TRANSPARENT_BASES, "typing.NamedTuple")
        bases = [base for base in self.bases if getattr(base, "key", None) not in known]
        inherits_plainly = not bases or bool(
            len(bases) == 1 and self.parent and self.parent.is_plain
        )
        return inherits_plainly and not HOOKS & self.names.keys()

    def has_descriptor(self, name: str) -> bool:
        """Whether setting `name` on an instance may run code, as a property's setter does."""
        if name not in self.names:
            return bool(self.parent and self.parent.has_descriptor(name))
        value = self.names[name]
        return any(
            isinstance(each, Descriptor)
            or (isinstance(each, Instance) and "__set__" in each.of.names)
            for each in changeable([value])
        ) or (isinstance(value, Opaque) and bool(_functions_in(value)))

    def member(self, state: State, name: str, instance: Value, owner: "Class") -> Value:
        """What `name` finds in this class or above it, as seen from `instance` of `owner`."""
        if name not in self.names and not self.names.rest:
            if self.parent:
                return self.parent.member(state, name, instance, owner)
            return Opaque(state.line, f"{owner.name}.{name}", harmless=name.startswith("__"))
        value = self.names.find(name)
        if isinstance(value, Function) and instance:
            return Partial(value, [instance], Dict())
        if instance and isinstance(value, Opaque) and (wrapped := _functions_in(value)):
            bound = [Partial(function, [instance], Dict()) for function in wrapped]
            return Opaque(value.line, value.what, tuple(bound), needs=value.needs)
        if instance and isinstance(value, Descriptor) and value.kind == "cached_property":
            cause = state.unknown(f"the cached property {name}")
            return cause.derive(
                call_back(state, Partial(value.function, [instance], Dict()), cause)
            )
        if isinstance(value, Descriptor) and value.kind == "classmethod":
            return Partial(value.function, [owner], Dict())
        if isinstance(value, Descriptor) and value.kind == "staticmethod":
            return value.function
        if isinstance(value, Descriptor) and instance and isinstance(value.function, Function):
            return value.function.call(state, Call([instance], Dict(), state.origin()))
        return value

    def attribute(self, state: State, name: str) -> Value:
        if name in self.members:
            return self.members[name]
        if name == "__name__":
            return self.name
        if not (self.is_plain or isinstance(self.names.get(name), Descriptor)):
            return state.unknown(f"{self.name}.{name}")
        return self.member(state, name, None, self)

    def assign(self, state: State, name: str, value: Value) -> None:
        state.store(self.names, name, value)

    def items(self, state: State) -> List:
        return List(dict.fromkeys(self.members.values())) if self.members else super().items(state)

    def escape(self, state: State, cause: Opaque) -> None:
        blur(state, self.names, cause)

    def call(self, state: State, call: Call) -> Value:
        made = self._construct(state, call)
        if isinstance(made, Instance | ForeignInstance) and not state.effects.untimed:
            self._run_special_methods(state, made)
        return made

    def _run_special_methods(self, state: State, instance: Value) -> None:
        """Python calls them for operators, loops and much else that the reader does not follow."""
        for name, value in list(self.names.items()):
            if isinstance(value, Function) and str(name).endswith("__") and name not in FOLLOWED:
                cause = Opaque(state.line, f"what {self.name}.{name} does")
                returned = call_back(state, Partial(value, [instance], Dict()), cause)
                with lazily(state, cause):
                    blur(state, returned, cause)
        if self.parent:
            self.parent._run_special_methods(state, instance)

    def _construct(self, state: State, call: Call) -> Value:
        # A `field(...)` may take itself out of the positional arguments.
        filled = (self.fields or [])[: len(call.args)]
        if not self.is_plain or any(isinstance(self.names.get(name), Opaque) for name in filled):
            return self._call_unseen(state, call)
        instance = Instance(self)
        if self.fields is None or "__init__" in self.names:
            invoke(state, instance.attribute(state, "__init__"), call)
            return instance
        given = merged(state, Dict(zip(self.fields, call.args, strict=False)), call.keywords)
        instance.names.update(given)
        instance.names.rest = given.rest or call.more
        finish = instance.attribute(state, "__post_init__")
        invoke(state, finish, Call([], Dict(), call.origin))
        return instance

    def _call_unseen(self, state: State, call: Call) -> Value:
        made = call_unseen(state, self, call)
        if type(made) is not Opaque or self.is_enum:
            return made
        instance = ForeignInstance(self, made)
        if "__init__" in self.names:
            invoke(state, instance.attribute(state, "__init__"), call)
        return instance


def _functions_in(value: Opaque) -> list[Function]:
    return [held for held in value.holds if isinstance(held, Function)]


@dataclass(eq=False)
class Instance(Model):
    of: Class
    names: Attributes = field(default_factory=Attributes)
    holds_data = True

    @property
    def truth(self) -> bool | Opaque:
        if self.of.bases or {"__bool__", "__len__"} & self.of.names.keys():
            return Opaque(1, f"whether a {self.of.name} is true")
        return True

    def attribute(self, state: State, name: str) -> Value:
        if name == "__dict__":
            return self.names
        if name in self.names:
            return self.names[name]
        member = self.of.member(state, name, self, self.of)
        return member if isinstance(member, Model) else self.names.rest or member

    def assign(self, state: State, name: str, value: Value) -> None:
        if self.of.has_descriptor(name):
            value = state.unknown(f"what setting {name} does").derive(value)
            self.escape(state, value)
        state.store(self.names, name, value)

    def call(self, state: State, call: Call) -> Value:
        return invoke(state, self.attribute(state, "__call__"), call)

    def copy(self, state: State, copy_part: Callable[[Value], Value]) -> Value:
        twin = Instance(self.of, Attributes({k: copy_part(v) for k, v in self.names.items()}))
        twin.names.rest = self.names.rest
        state.spend(len(self.names))
        return self if self.of.members else twin

    def escape(self, state: State, cause: Opaque) -> None:
        if not self.of.members:
            blur(state, self.names, cause)


@dataclass(eq=False)
class ForeignInstance(Model):
    """An instance of a class built on unseen code. Only the class's own methods are known."""

    of: Class
    unknown: Opaque

    @property
    def truth(self) -> Opaque:
        return self.unknown

    def attribute(self, state: State, name: str) -> Value:
        if isinstance(self.of.names.get(name), Function | Descriptor):
            return self.of.member(state, name, self, self.of)
        return self.unknown.derive()

    def assign(self, state: State, name: str, value: Value) -> None:
        self.unknown = self.unknown.derive(value)

    def inherited(self, state: State, below: Class, name: str) -> Value:
        """`super().name` in a method of `below`."""
        return Method(lambda state, call: call.result())

    def call(self, state: State, call: Call) -> Value:
        return invoke(state, self.attribute(state, "__call__"), call)


@dataclass(eq=False)
class Inherited(Model):
    """`super()` in a method of `below`."""

    below: Class
    instance: Value

    def attribute(self, state: State, name: str) -> Value:
        if self.below.parent and isinstance(self.instance, Instance):
            return self.below.parent.member(state, name, self.instance, self.instance.of)
        if isinstance(self.instance, ForeignInstance):
            return self.instance.inherited(state, self.below, name)
        return Method(lambda state, call: call.result())


def as_dataclass(state: State, call: Call) -> Value:
    """`@dataclass`, with or without options."""
    if not call.args:
        return Method(as_dataclass)
    if isinstance(made := call.args[0], Class):
        inherited = made.parent.fields or [] if made.parent else []
        made.fields = list(dict.fromkeys([*inherited, *made.annotated]))
    return made
