"""Random programs that branch on the environment. What is said to be known must hold in each."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import product
from random import Random
from textwrap import indent
from types import SimpleNamespace

from dagclock.interpreter.language.statements import run
from dagclock.interpreter.machine.state import ClockReads, Host, State
from dagclock.interpreter.machine.values import Opaque
from dagclock.interpreter.source import parse

SEEDS = range(200)
START = """\
class Box: pass
a = b = 0
d, e, l, o = {"x": 0, "y": 0}, {"x": 0}, [0], Box()
o.x, p = 0, d
def f(): return 0
"""
PLACES = ["a", "b", 'd["x"]', 'd["y"]', 'e["x"]', 'p["x"]', "l[0]", "o.x"]
RESULTS = [*PLACES, "len(l)", "len(e)", 'e.get("z", 0)', 'int("z" in e)', "f()"]
TESTS = ['os.getenv("A")', 'os.getenv("B")', "{value}", "{value} == {value}", "not {value}"]
SIMPLE = [
    *["{place} = {value}"] * 4,
    "{place} += 1",
    "{place} = {value} if {test} else {value}",
    "{place} = {test} and {value} or 0",
    "{place}, {place} = {value}, {value}",
    "p = e",
    "p = dict(d)",
    "p = d if {test} else e",
    "e = {{**p}}",
    "p.update(x={value})",
    'e["z"] = {value}',
    'e.pop("z", 0)',
    'e.setdefault("z", {value})',
    "l.append({value})",
    "l = [{value} for _ in l if {test}] + [0]",
    'os.environ["A"]',
    'e["z"]',
    "f()",
    "if {test}: raise KeyError",
]
COMPOUND = [
    "if {test}:\n{block}",
    "if {test}:\n{block}\nelse:\n{block}",
    'for _ in os.getenv("B", ""):\n{block}',
    "for a in (1, 2):\n{block}\n    if {test}: break\n{block}",
    'for _ in os.getenv("A", ""):\n    if {test}: continue\n{block}\nelse:\n{block}',
    "try:\n{block}\nexcept KeyError:\n{block}",
    "try:\n{block}\nexcept KeyError:\n{block}\nelse:\n{block}\nfinally:\n{block}",
    "def f():\n    global a, b, e, l, p, f\n    if {test}: return 1\n{block}\n    return {value}",
]
ENVIRONMENTS = [
    {name: text for name, text in zip("AB", texts, strict=True) if text}
    for texts in product(["", "x", "xxxx"], repeat=2)
]


class Parts:
    """Fills each field of a template with a fresh random part."""

    def __init__(self, pick, depth):
        self.pick, self.depth = pick, depth

    def __getitem__(self, field):
        if field == "block":
            return indent(Parts(self.pick, self.depth - 1).statements(), "    ")
        options = {"place": PLACES, "value": [*RESULTS, *"012012"], "test": TESTS}[field]
        return self.pick.choice(options).format_map(self)

    def statements(self):
        forms = SIMPLE + COMPOUND * 2 * (self.depth > 0)
        chosen = self.pick.choices(forms, k=self.pick.randint(1, 3))
        return "\n".join(form.format_map(self) for form in chosen)


def what_python_gives(program):
    """The results in each environment in which the program ends without an error."""
    code = compile(f"{program}\nresults = [{', '.join(RESULTS)}]", "program", "exec")
    for environ in ENVIRONMENTS:
        names = {"os": SimpleNamespace(environ=environ, getenv=environ.get)}
        with suppress(KeyError):
            exec(code, names)
            yield names["results"]


def what_the_interpreter_knows(program):
    """The results that it knows, by their place. None if it says that the program always fails."""
    source = parse(f"import os\n{program}\nresults = [{', '.join(RESULTS)}]")
    state = State(source, Host(), ClockReads(datetime.now(UTC)))
    results = run(state).names.get("results", ())
    if state.uncaught:
        return None
    return {n: value for n, value in enumerate(results) if not isinstance(value, Opaque)}


def random_program(seed):
    body = Parts(Random(seed), depth=2).statements()
    # Calls from within a function are left out, so that every program ends.
    return START + body.replace("f()", "len(l)").replace("def len(l)", "def f()") + "\nf()"


def test_what_the_interpreter_knows_is_so_in_every_environment():
    known_values = failures = 0
    for program in map(random_program, SEEDS):
        known, outcomes = what_the_interpreter_knows(program), list(what_python_gives(program))
        if known is None:
            assert not outcomes, f"Python can run this:\n{program}"
            failures += 1
            continue
        for results in outcomes:
            assert known == {n: results[n] for n in known}, program
        known_values += len(known)
    assert known_values > len(SEEDS) * len(RESULTS) / 2
    assert failures > 0
