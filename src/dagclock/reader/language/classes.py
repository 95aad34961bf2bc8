"""Classes that the file defines. Plain ones are followed; one built on unseen code is not."""

from dataclasses import dataclass, field

from dagclock.reader.language.calls import call_unseen, invoke, unseen_dag
from dagclock.reader.language.functions import Function, Partial
from dagclock.reader.machine.containers import blur, merged
from dagclock.reader.machine.state import State
from dagclock.reader.machine.values import Call, Dict, Imported, Method, Model, Names, Opaque, Value

TRANSPARENT_BASES = ("builtins.object", "abc.ABC")
ENUM_BASES = ("enum.Enum", "enum.IntEnum", "enum.StrEnum")
HOOKS = {"__new__", "__getattribute__", "__setattr__", "__init_subclass__"}


@dataclass(eq=False)
class Descriptor(Model):
    """A function under `@staticmethod`, `@classmethod` or `@property`."""

    kind: str
    function: Value


@dataclass(eq=False)
class Class(Model):
    name: str
    bases: list[Value]
    names: Names
    annotated: list[str]
    # Set for a dataclass or a NamedTuple, whose constructor takes these.
    fields: list[str] | None = None
    label = "a class"

    def __post_init__(self) -> None:
        for value in self.names.values():
            if isinstance(value, Function):
                value.parent_view = lambda instance: Inherited(self, instance)
        if self.built_on("typing.NamedTuple"):
            self.fields = self.annotated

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
        inherits_plainly = not bases or (bases == [self.parent] and bases[0].is_plain)
        return inherits_plainly and not HOOKS & self.names.keys()

    def member(self, state: State, name: str, instance: Value, owner: "Class") -> Value:
        """What `name` finds in this class or above it, as seen from `instance` of `owner`."""
        if name not in self.names and not self.names.rest:
            if self.parent:
                return self.parent.member(state, name, instance, owner)
            return Opaque(state.line, f"{owner.name}.{name}", harmless=name.startswith("__"))
        value = self.names.find(name)
        if isinstance(value, Function) and instance:
            return Partial(value, [instance], Dict())
        if isinstance(value, Descriptor) and value.kind == "classmethod":
            return Partial(value.function, [owner], Dict())
        if isinstance(value, Descriptor) and value.kind == "staticmethod":
            return value.function
        if isinstance(value, Descriptor) and instance and isinstance(value.function, Function):
            return value.function.call(state, Call([instance], Dict(), state.origin))
        return value

    def attribute(self, state: State, name: str) -> Value:
        if self.built_on(*ENUM_BASES) and name in self.names:
            member = Instance(self)
            member.names.update(name=name, value=self.names[name])
            return state.unknown(f"{self.name}.{name}") if len(self.bases) > 2 else member
        if name == "__name__":
            return self.name
        if not self.is_plain:
            return state.unknown(f"{self.name}.{name}")
        return self.member(state, name, None, self)

    def assign(self, state: State, name: str, value: Value) -> None:
        state.store(self.names, name, value)

    def escape(self, state: State, cause: Opaque) -> None:
        blur(state, self.names, cause)

    def call(self, state: State, call: Call) -> Value:
        if self.built_on("airflow.DAG"):
            return unseen_dag(state, call)
        if not self.is_plain:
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
        bases = [base.name for base in self.bases if isinstance(base, Imported | Class)]
        if any(name.endswith("Timetable") for name in bases):
            return Opaque(call.origin.line, f"the custom timetable {self.name}")
        return call_unseen(state, call)


@dataclass(eq=False)
class Instance(Model):
    of: Class
    names: Names = field(default_factory=Names)

    @property
    def truth(self) -> bool | Opaque:
        if self.of.parent or {"__bool__", "__len__"} & self.of.names.keys():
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
        state.store(self.names, name, value)

    def call(self, state: State, call: Call) -> Value:
        return invoke(state, self.attribute(state, "__call__"), call)

    def escape(self, state: State, cause: Opaque) -> None:
        if not self.names.rest:
            blur(state, self.names, cause)


@dataclass(eq=False)
class Inherited(Model):
    """`super()` in a method of `below`."""

    below: Class
    instance: Value

    def attribute(self, state: State, name: str) -> Value:
        if self.below.parent and isinstance(self.instance, Instance):
            return self.below.parent.member(state, name, self.instance, self.instance.of)
        return Method(lambda state, call: call.result())


def as_dataclass(state: State, call: Call) -> Value:
    """`@dataclass`, with or without options."""
    if not call.args:
        return Method(as_dataclass)
    if isinstance(made := call.args[0], Class):
        inherited = made.parent.fields or [] if made.parent else []
        made.fields = list(dict.fromkeys([*inherited, *made.annotated]))
    return made
