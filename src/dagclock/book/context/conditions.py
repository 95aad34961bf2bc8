"""Any words match `True`. So they may say no more than the expression looks at."""

import ast
import re
from collections.abc import Iterator

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Setting

# Words, and what an expression that backs them has to mention.
_TOPICS = {
    r"paus\w+|unpaus\w+": "paused",
    r"errors?|imports?|loads?": "error|refused|warnings|state",
    r"refus\w+|rejects?|rejected": "refused|error",
    r"tasks?": "task",
    r"intervals?|covers?": "interval",
    r"logical dates?": r"logical_date|\bds\b",
    r"`ds`": r"\bds\b",
    r"run ids?": "run_id",
    r"green|succeeds?|success\w*": "success",
    r"red|failed|fails?(?! to)": "failed|error",
    r"queued?": "queued|started_at",
    r"running(?! an?\b)": "running|started_at",
    r"skipped": "skip",
    r"manual": "manual",
    r"every|all|each|always": r"\ball\b|each|set|runs",
}
# Words, and the one name whose truth they give.
_FLAGS = {
    r"paused": "is_paused",
    r"tasks?": "has_tasks",
    r"errors?": "import_errors",
    r"refus\w+": "refused",
}
_NEGATIVE = re.compile(r"\b(?:no|not|never|without|nothing|none|cannot)\b|n't\b", re.IGNORECASE)
_AND = re.compile(r",? (?:and|but|yet|while) |[;:] ")


def objections(setting: Setting, evidence: Evidence) -> Iterator[str]:
    if evidence.value is not True or not evidence.holds:
        return
    words, mentions = evidence.words, " ".join(evidence.origin.mentions)
    tree = ast.parse(f"({evidence.expression})", mode="eval").body
    unchecked = [
        found[0]
        for topic, needed in _TOPICS.items()
        if (found := re.search(rf"(?<!\w)(?:{topic})(?!\w)", words, re.IGNORECASE))
        and not re.search(needed, mentions)
    ]
    unchecked += re.findall(r"\b(?:because|so that|due to|always)\b", words)
    if unchecked:
        yield f'says "{unchecked[0]}", and `{evidence.expression}` does not look at that'
    elif _AND.search(words) and not _has_parts(tree):
        yield f"says several things, and `{evidence.expression}` checks one"
    elif "the same runs" in words.lower() and re.search(r"\.each\([\"']", evidence.expression):
        yield 'says "the same runs", and compares one attribute of them'
    elif _is_turned(words, tree):
        yield f"says the opposite of `{evidence.expression}`"


def _has_parts(tree: ast.expr) -> bool:
    several = ast.BoolOp | ast.comprehension | ast.Tuple | ast.List | ast.Set
    return isinstance(tree, ast.Name) or any(isinstance(node, several) for node in ast.walk(tree))


def _conditions(node: ast.expr, holds: bool = True) -> Iterator[tuple[ast.expr, bool]]:
    """What the expression needs to be true, or false."""
    match node:
        case ast.UnaryOp(ast.Not(), inner):
            yield from _conditions(inner, not holds)
        case ast.Call(ast.Name("bool"), [inner]):
            yield from _conditions(inner, holds)
        case ast.BoolOp(ast.And(), parts) if holds:
            for part in parts:
                yield from _conditions(part)
        case _:
            yield node, holds


def _is_turned(words: str, tree: ast.expr) -> bool:
    for node, holds in _conditions(tree):
        topic = ""
        match node:
            case ast.Compare(_, [ast.Eq() | ast.NotEq() as sign], [right]):
                holds = holds == isinstance(sign, ast.Eq)
                topic = re.escape(str(right.value)) if isinstance(right, ast.Constant) else "same"
                if holds and topic == "same" and re.search(r"\bdiffer", words):
                    return True
            case ast.Attribute(attr=name) | ast.Call(ast.Attribute(attr=name)):
                if name == "import_errors" and "error" not in words:  # "It cannot load."
                    fails = _NEGATIVE.search(words) or re.search("fail|break|broke|reject", words)
                    return bool(fails) != holds
                if name == "is_paused" and "unpaused" in words:
                    holds, words = not holds, words.replace("unpaused", "paused")
                topic = next((said for said, flag in _FLAGS.items() if flag == name), "")
        for part in _AND.split(words) if topic else ():
            found = re.search(rf"\b(?:{topic})\b", part, re.IGNORECASE)
            if found and bool(_NEGATIVE.search(part[: found.start()])) == holds:
                return True
    return False
