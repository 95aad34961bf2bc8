"""Turns a page's MyST into the plain Markdown that Jupyter shows."""

import re
from pathlib import Path
from string import ascii_uppercase
from textwrap import indent

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin
from sphinx.directives.code import LiteralIncludeReader
from sphinx.environment import BuildEnvironment

from dagclock.book.quiz import split_quiz
from dagclock.book.source import split_role
from dagclock.book.statements import citation
from dagclock.book.whereabouts import how_to_install

_BLOCKS = MarkdownIt().use(colon_fence_plugin).disable("inline")
_FENCE = re.compile("```|:::|~~~")
_ROLE = re.compile(r"\{(?P<name>[\w:-]+)\}(?P<ticks>`+)(?P<text>.+?)(?P=ticks)", re.DOTALL)
_INNER_LINK = re.compile(r"\[([^\[\]]*)\]\((?![a-z]+:)([^()\s]*)\)")
_TARGET_OR_COMMENT = re.compile(r"^(?:\([\w-]+\)=|%.*)$\n?", re.MULTILINE)
_OPTION = re.compile(r":([\w-]+):(.*)\n?")
_SELECTORS = {"lines", "pyobject", "start-at", "start-after", "end-at", "end-before"}
_TITLES = {"goals": "In this chapter", "solution-start": "Solution", "seealso": "See also"}
_LABELLED = {"exercise", "note", "tip", "hint", "important", "warning", "caution", "danger"}


class Plain:
    def __init__(self, env: BuildEnvironment, page: str) -> None:
        self._env, self._page = env, page

    def markdown(self, text: str) -> str:
        lines, pieces, done = text.split("\n"), [], 0
        for token in _BLOCKS.parse(text) if _FENCE.search(text) else ():
            if token.type not in ("fence", "colon_fence") or not token.map:
                continue
            start, end = token.map
            block = "\n".join(lines[start:end])
            if found := re.match(r"\{([\w-]+)\}(.*)", token.info.strip()):
                margin = lines[start].partition(token.markup)[0]
                plain = self._directive(found[1], found[2].strip(), token.content)
                block = indent(f"\n{plain.strip()}\n", margin)
            pieces += [self._inline("\n".join(lines[done:start])), block]
            done = end
        whole = "\n".join([*pieces, self._inline("\n".join(lines[done:]))])
        return whole.strip("\n")

    def _directive(self, name: str, argument: str, body: str) -> str:
        options = {}
        while option := _OPTION.match(body):
            options[option[1]], body = option[2].strip().strip("\"'"), body[option.end() :]
        caption = self._inline(options.get("caption", ""))
        match name:
            case "literalinclude":
                return f"{caption}\n\n```python\n{self._listing(argument, options)}\n```"
            case "code-block" | "code":
                return f"{caption}\n\n```{argument}\n{body.strip()}\n```"
            case "parsed-literal":
                return f"```text\n{self._inline(body).strip()}\n```"
            case "quiz":
                return self._quiz(body)
            case "install":
                return how_to_install()
            case "raw" | "index" | "whole-pdf":
                return ""
        label = name.capitalize() if name in _LABELLED else _TITLES.get(name)
        title = ": ".join(filter(None, (label, self._inline(argument))))
        return (f"**{title}**\n\n" if title else "") + self.markdown(body)

    def _listing(self, file: str, options: dict[str, str]) -> str:
        path = Path(self._env.relfn2path(file, self._page)[1])
        selectors = {key: value for key, value in options.items() if key in _SELECTORS}
        return LiteralIncludeReader(str(path), selectors, self._env.config).read()[0].rstrip()

    def _quiz(self, body: str) -> str:
        question, options = split_quiz(body.split("\n"))
        choices: list[str] = []
        answers: list[str] = []
        for letter, option in zip(ascii_uppercase, options, strict=False):
            halves = None if _ROLE.search(option.text) else split_role(option.text)
            choices.append(f"- {letter}. {halves[0] if halves else self._inline(option.text)}")
            answer = f"**{option.verdict(letter)}** {self.markdown(option.feedback)}"
            answers.insert(0 if option.is_key else len(answers), answer)
        answers = ["<details><summary>Show the answer</summary>", *answers, "</details>"]
        return "\n\n".join(["**Predict**", self.markdown(question), "\n".join(choices), *answers])

    def _inline(self, text: str) -> str:
        text = _INNER_LINK.sub(lambda link: link[1] or self._title(link[2]), text)
        return _ROLE.sub(self._role, _TARGET_OR_COMMENT.sub("", text))

    def _role(self, role: re.Match[str]) -> str:
        if role["name"] in ("premise", "advice"):
            return role["text"].strip()
        words, target = split_role(role["text"]) or (self._title(role["text"]), "")
        if role["name"] in ("cite", "fact") and (cited := citation(target.rpartition(" ")[2])):
            return f"[{words}]({cited[1]})"
        return f"`{words}`" if role["name"] == "claim-code" else words

    def _title(self, target: str) -> str:
        """A notebook travels alone, so a link to another page becomes that page's title."""
        file = self._env.relfn2path(target.partition("#")[0], self._page)[0]
        title = self._env.titles.get(Path(file).as_posix().removesuffix(".md"))
        return title.astext() if title else target.lstrip("#")
