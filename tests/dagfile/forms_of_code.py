"""Ways for the code around a DAG to make it, and to work out its arguments."""

from textwrap import dedent

from tests.dagfile.sources import (
    SIX,
    SIX_IN_2,
    SIX_IN_3,
    UNSET,
    Form,
    Rejected,
    Unread,
    job,
    schedule,
)

MAKE = "def make(name, **more):\n    return DAG(name, schedule=None, **more)\n"
DISCOVERY = {
    "assigned": Form('x = DAG("a", schedule=None)', ["a"]),
    "through models": Form('from airflow import models\nx = models.DAG("a", schedule=None)', ["a"]),
    "rebound": Form('x = DAG("a", schedule=None)\nx = DAG("b", schedule=None)', ["b"]),
    "deleted": Form('x = DAG("a", schedule=None)\ndel x', []),
    "in a list": Form(MAKE + 'dags = [make("a")]', []),
    "factory": Form(MAKE + 'x = make("a")\nmake("b")', ["a"]),
    "globals()": Form(MAKE + 'for n in "ab":\n    globals()[f"dag_{n}"] = make(n)', ["a", "b"]),
    "globals().update": Form(MAKE + 'globals().update({n: make(n) for n in "ab"})', ["a", "b"]),
    "partial": Form(MAKE + 'x = functools.partial(make, catchup=False)("a")', {"catchup": False}),
    "loop with jumps": Form(
        """
        for name, n in dict(a=1, b=2, c=3, d=4, e=5).items():
            if n == 2: continue
            if n == 4: break
            with DAG(name, schedule=None): pass
        """,
        ["a", "c"],
    ),
    "not registered": Form('with DAG("a", schedule=None, auto_register=False): pass', []),
    "@dag": Form("@dag(schedule=None)\ndef a(n=1): pass\na()", ["a"]),
    "@dag with an id": Form('@dag("b", schedule=None)\ndef a(): pass\na()\na()', ["b"]),
    "@dag never called": Form("@dag(schedule=None)\ndef a(): pass", []),
    "bare @dag": Form("@dag\ndef a(): pass\na()", Rejected("brackets"), ["a"]),
    "only as a script": Form('if __name__ == "__main__":\n    x = DAG("a", schedule=None)', []),
    "in a branch": Form(f'if {UNSET}:\n    x = DAG("a", schedule=None)', Unread("is made")),
    "in a try block": Form(
        'try:\n    import json\n    x = DAG("a", schedule=None, doc_md=json.dumps(1))\n'
        "except ImportError: pass",
        ["a"],
    ),
    "after an early return": Form(
        f'def make():\n    if not {UNSET}: return\n    with DAG("a"): pass\nmake()',
        Unread("is made"),
    ),
    "in an unknown loop": Form(
        MAKE + f"for n in {UNSET}:\n    globals()[n] = make(n)", Unread("a loop over")
    ),
    "through map": Form(
        'def make(n):\n    with DAG(n, schedule=None): pass\nlist(map(make, "a"))',
        Unread("what map(...) does"),
    ),
    "namesakes": Form(
        'with DAG("a", schedule=None): pass\nwith DAG("a", schedule=None, catchup=True): pass',
        Unread("which of the DAGs"),
    ),
    "setattr on the module": Form(
        MAKE + 'import sys\nfor n in "ab":\n    setattr(sys.modules[__name__], n, make(n))',
        ["a", "b"],
    ),
    "a loop over an enum": Form(
        MAKE + "import enum\nclass E(enum.Enum):\n    a = 1\n    b = 2\n    same_as_b = 2\n"
        "for each in E:\n    globals()[each.name] = make(each.name)",
        ["a", "b"],
    ),
    "a builder on an unseen base": Form(
        MAKE + 'class Builder(dict):\n    def build(self): return make("a")\nx = Builder().build()',
        ["a"],
    ),
    "subclass": Form('class Ours(DAG): pass\nx = Ours("a", schedule=None)', Unread("Ours")),
}


def choosing(code, expected=None):
    """`code` leaves a cron in `CRON`. By default it is known, and is 06:00 every day."""
    return Form(schedule("CRON", code), expected or SIX_IN_2, expected or SIX_IN_3)


FLOW = {
    "known branch": choosing(f'ENV = "prod"\nCRON = {SIX} if ENV in {{"prod"}} else None'),
    "branches that agree": choosing(f"if {UNSET}:\n    CRON = {SIX}\nelse:\n    CRON = {SIX}"),
    "branches that differ": choosing(
        f"CRON = None\nif {UNSET}:\n    CRON = {SIX}", Unread("a branch on")
    ),
    "one branch": choosing(f"if {UNSET}:\n    CRON = {SIX}", Unread("a branch on")),
    "or": choosing(f'CRON = os.getenv("UNSET") or {SIX}', Unread("os.getenv")),
    "unknown key": choosing(f'CRON = {{"x": {SIX}}}[{UNSET}]', Unread("Variable.get")),
    "a guard that raises": choosing(f"if not {UNSET}:\n    raise ValueError\nCRON = {SIX}"),
    "a handler that differs": choosing(
        f"try:\n    import yaml\n    CRON = {SIX}\nexcept ImportError:\n    CRON = None",
        Unread("try block"),
    ),
    "a failure that a handler may avoid": choosing(
        f'CRON = {SIX}\ntry: os.environ["UNSET"]\nexcept KeyError: pass\nelse: raise ValueError'
    ),
    "a known exception": choosing(
        f'try:\n    CRON = {{}}["a"]\nexcept KeyError:\n    CRON = {SIX}'
    ),
    "suppress": choosing(
        f"import contextlib\nCRON = None\nwith contextlib.suppress(KeyError):\n"
        f'    os.environ["UNSET"]\n    CRON = {SIX}',
        Unread("try block"),
    ),
    "a value passed along in an unknown loop": choosing(
        f"CRON = later = None\nfor _ in {UNSET}:\n    CRON = later\n    later = {SIX}",
        Unread("a loop over"),
    ),
    "an unknown break": choosing(
        f"for CRON in (None, {SIX}):\n    if {UNSET}: break", Unread("a branch on")
    ),
    "an unknown while": choosing(
        f"CRON = None\nwhile True:\n    if {UNSET}: break\n    CRON = {SIX}", Unread("a branch on")
    ),
    "while": choosing('n = 0\nwhile n < 6:\n    n += 1\nCRON = f"0 {n} * * *"'),
    "global": choosing(f"def pick():\n    global CRON\n    CRON = {SIX}\nCRON = None\npick()"),
    "a function never called": choosing(
        f"def pick():\n    global CRON\n    CRON = None\nCRON = {SIX}"
    ),
    "a shared list": choosing('a = b = ["0"]\nb += ["6 * * *"]\nCRON = " ".join(a)'),
    "the version": Form(
        job("schedule=None, catchup=airflow.__version__ > '3', start_date=JAN", "import airflow"),
        {"catchup": False},
        {"catchup": True},
    ),
    "through the module": choosing(f"import sys\nCRON = None\nsys.modules[__name__].CRON = {SIX}"),
    "through vars()": choosing(f'CRON = None\nvars()["CRON"] = {SIX}'),
    "equal numbers in a set": choosing('CRON = f"0 {5 + len({1, 1.0, True})} * * *"'),
    "a copied object": choosing(
        f"class A: pass\na = A(); a.cron = {SIX}\ncopy.deepcopy(a).cron = None\nCRON = a.cron"
    ),
    "ClassVar": choosing(
        "import dataclasses, typing\n@dataclasses.dataclass\nclass A:\n"
        f"    n: typing.ClassVar[int] = 1\n    cron: str = None\nCRON = A({SIX}).cron"
    ),
    "enumerate": choosing(
        'for n, _ in enumerate(tuple("ab") + ("c",), start=4): CRON = f"0 {n} * * *"'
    ),
    "isinstance and is": choosing(
        f"x = {{}}\nCRON = isinstance(x, dict) and x is not None and {SIX}"
    ),
    "del": choosing(f'x = {{"a": None}}\ndel x["a"]\nCRON = x.get("a", {SIX})'),
    "class method": choosing(
        f"class A:\n    AT = {SIX}\n    @classmethod\n    def at(cls): return cls.AT\nCRON = A.at()"
    ),
    "walrus": choosing(f"[CRON := c for c in [None, {SIX}]]"),
    "a generator": choosing(
        f"def crons():\n    yield {SIX}\nCRON = next(crons())", Unread("next(")
    ),
    "exec": choosing(f'CRON = {SIX}\nexec("CRON = None")', Unread("exec(")),
    "match": choosing(
        f'CRON = None\nmatch {UNSET}:\n    case "x": CRON = {SIX}', Unread("match statement")
    ),
    "class attribute": choosing(f"class A:\n    CRON = {SIX}\nclass B(A): pass\nCRON = B.CRON"),
    "enum": choosing(f"import enum\nclass At(enum.Enum):\n    SIX = {SIX}\nCRON = At.SIX.value"),
    "dataclass": choosing(
        """
        from dataclasses import dataclass
        @dataclass(frozen=True)
        class At:
            hour: int
            minute: int = 0
            @property
            def cron(self): return f"{self.minute} {self.hour} * * *"
        CRON = At(6).cron
        """
    ),
    "super()": choosing(
        """
        class A:
            def __init__(self, hour): self.cron = f"0 {hour} * * *"
        class B(A):
            def __init__(self): super().__init__(6)
        CRON = B().cron
        """
    ),
    "a decorator of the file's own": choosing(
        """
        def doubled(f):
            @functools.wraps(f)
            def wrapper(*args, **kwargs): return 2 * f(*args, **kwargs)
            return wrapper
        @doubled
        def hour(n, *, plus=0): return n + plus
        CRON = f"0 {hour(1, plus=2)} * * *"
        """
    ),
}


def changing(code):
    """`code` changes `CRON` or `d["a"]` from None, where the reader cannot follow it."""
    before = 'CRON, d = None, {"a": None, "b": None}\n'
    return Form(schedule('CRON or d["a"]', before + dedent(code).strip()), Unread("depends on"))


THRICE = 'Variable.get("unset", "xyz")'
FAILS = 'os.environ["UNSET"]'
CHANGES = {
    "along a dict, in an unknown loop": changing(
        f'for _ in {THRICE}:\n    d["a"] = d["b"]\n    d["b"] = {SIX}'
    ),
    "in a later round": changing(
        f'seen = []\nfor x in {THRICE}:\n    if seen: d["a"] = {SIX}\n    seen.append(x)'
    ),
    "in a comprehension": changing(f'[d.update(a=d["b"], b={SIX}) for _ in {THRICE}]'),
    "in an unknown loop that makes new dicts": changing(
        f'for _ in {THRICE}:\n    d["a"] = {SIX}\n    d = {{**d}}'
    ),
    "halfway through a try block": changing(
        f'try:\n    d["a"] = {SIX}; {FAILS}; d["a"] = None\nexcept KeyError: pass'
    ),
    "by what a handler sees": changing(
        f"ok = False\ntry:\n    ok = True; {FAILS}\nexcept KeyError:\n    if ok: CRON = {SIX}"
    ),
    "on a path that raises": changing(
        f"l = []\ntry:\n    if {UNSET}: l.append({SIX}); raise KeyError\n"
        "except KeyError: CRON = l[0] if l else None"
    ),
    "in a finally block": changing(
        f'try:\n    try: {{}}["a"]\n    finally: CRON = {SIX}\nexcept KeyError: pass'
    ),
    "in the second handler": changing(
        "class E(ValueError): pass\n"
        f"try: raise E\nexcept ValueError: CRON = {SIX}\nexcept OSError: pass"
    ),
    "before an error that is swallowed": changing(
        f"""
        class Quiet:
            def __enter__(self): pass
            def __exit__(self, *error): return True
        with Quiet():
            CRON = {SIX}; {FAILS}; CRON = None
        """
    ),
    "under a generator": changing(f"h = None\ng = (h for _ in [0])\nh = {SIX}\nCRON = [*g][0]"),
    "under a view": changing(f'v = d.values()\nd["b"] = {SIX}\nCRON = list(v)[1]'),
    "under a loop": changing(f"l = [None]\nfor CRON in l:\n    if len(l) < 2: l.append({SIX})"),
    "by next()": changing(f"z = zip([None, {SIX}])\nnext(z)\nCRON = list(z)[0][0]"),
    "by a key function": changing(f"sorted([1], key=lambda _: d.update(a={SIX}))"),
    "by a method kept for later": changing(f"f = (d if {UNSET} else {{}}).update\nf(a={SIX})"),
    "by a set's method": changing(
        f"s = {{1}}\ns.difference_update(s)\nCRON = None if s else {SIX}"
    ),
    "by a setter": changing(
        """
        class A:
            @property
            def hour(self): return self.cron
            @hour.setter
            def hour(self, hour): self.cron = f"0 {hour} * * *"
        a = A(); a.cron = None; a.hour = 6; CRON = a.cron
        """
    ),
    "deep in an object that is handed over": changing(
        "import operator\nclass A: pass\na = A(); a.b = A(); a.b.cron = None\n"
        f'operator.attrgetter("b")(a).cron = {SIX}\nCRON = a.b.cron'
    ),
    "by a method set in a branch": changing(
        "class A:\n    def f(self): pass\n"
        f"class B(A):\n    if {UNSET}:\n        def f(self): return {SIX}\nCRON = B().f()"
    ),
    "by a field that moves the others": changing(
        "from dataclasses import dataclass, field\n@dataclass\nclass A:\n"
        f"    n: int = field(init=False)\n    cron: str = None\nCRON = A({SIX}).cron"
    ),
}

PICK = f"def pick(*_):\n    global CRON\n    CRON = {SIX}\n    return ''\n"
CACHED = "@functools.lru_cache(maxsize=1)\ndef settings():"
# Python runs this code by itself, at moments that the reader does not follow.
INDIRECT = {
    "by eval": changing(PICK + 'eval("pick()")'),
    "by exec, in a class": choosing(
        f"class A: cron = None\nexec('A.cron = {SIX}')\nCRON = A.cron", Unread("exec(")
    ),
    "by exec, in a function": choosing(
        f"def pick():\n    own = dict(a=None)\n    exec('own.update(a={SIX})')\n"
        '    return own["a"]\nCRON = pick()',
        Unread("exec("),
    ),
    "by an operator": changing(
        f"class Daily:\n    def __ror__(self, args): args.update(a={SIX})\nd | Daily()"
    ),
    "by an operator in place": changing(
        "class A:\n    cron = None\n    def __iadd__(self, cron):\n"
        f"        self.cron = cron\n        return self\na = b = A()\nb += {SIX}\nCRON = a.cron"
    ),
    "by __setitem__": changing(
        "class Settings:\n    def __setitem__(self, key, value): d['a'] = value\n"
        f's = Settings()\nd["a"] = None\ns["cron"] = {SIX}'
    ),
    "through __getitem__": changing(
        f'class Teams:\n    def __getitem__(self, team): return d\nTeams()["sales"]["a"] = {SIX}'
    ),
    "after a yield": changing(
        f"def steps():\n    yield 1\n    d['a'] = {SIX}\n"
        "todo = steps(); next(todo); d['a'] = None; next(todo, None)"
    ),
    "after a yield, on a condition": changing(
        f"def steps():\n    yield 1\n    if d['b']: d['a'] = {SIX}\nfor _ in steps(): d['b'] = 1"
    ),
    "through what is yielded": changing(
        f"def teams():\n    yield d\nfor team in teams(): team['a'] = {SIX}"
    ),
    "on leaving a context manager": changing(
        "import contextlib\n@contextlib.contextmanager\n"
        f"def unscheduled():\n    yield\n    d['a'] = {SIX}\nwith unscheduled(): d['a'] = None"
    ),
    "by a generator that stops early": changing(
        f"any(d.update(a=cron) or cron for cron in [{SIX}, None])"
    ),
    "by a lazy map": changing(PICK + "todo = map(pick, [1])\nCRON = None\nlist(todo)"),
    "by a method given to map": changing(f"list(map(d.update, [dict(a={SIX})]))"),
    "by a class given to map": changing(
        f"class Job:\n    def __init__(self, cron): d['a'] = cron\nlist(map(Job, [{SIX}]))"
    ),
    "by a key function's argument": changing(f"sorted([d], key=lambda each: each.update(a={SIX}))"),
    "by a list's sort": changing(PICK + "[1].sort(key=pick)"),
    "by max": changing(PICK + "max(1, 2, key=pick)"),
    "by re.sub": changing(PICK + 'import re\nre.compile("a").sub(pick, "a")'),
    "by a JSON hook": changing(PICK + 'import json\njson.loads("{}", object_hook=pick)'),
    "by reduce": changing(PICK + f"functools.reduce(pick, {THRICE})"),
    "in a cached result": changing(
        f"{CACHED} return dict(d)\nsettings()['a'] = {SIX}\nCRON = settings()['a']"
    ),
    "through a cached result": changing(f"{CACHED} return d\nsettings()['a'] = {SIX}"),
    "since a result was cached": changing(
        f"{CACHED} return d['b']\nd['b'] = {SIX}\nsettings()\nd['b'] = None\nCRON = settings()"
    ),
    "through a cached property": changing(
        "class A:\n    @functools.cached_property\n    def args(self): return d\n"
        f"A().args['a'] = {SIX}"
    ),
    "by a cached method": changing(
        f"class A:\n    @functools.cache\n    def load(self): self.cron = {SIX}\n"
        "a = A(); a.cron = None; a.load(); CRON = a.cron"
    ),
    "not by a generator that changes nothing": choosing(
        f"CRON = {SIX}\ndef tables():\n    yield from [CRON]\nnames = sorted(tables(), key=len)"
    ),
    "not by a __repr__": choosing(
        "class A:\n    def __init__(self, cron): self.cron = cron\n"
        f"    def __repr__(self): return self.cron\nCRON = A({SIX}).cron"
    ),
}
