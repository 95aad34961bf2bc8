"""Exercises. A cell cannot sit inside a directive, so two markers enclose the solution."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from dagclock.book.elements import box, folded, marked
from dagclock.book.page import ARRANGE, current_page
from dagclock.book.report import Feature


class solution_marker(nodes.General, nodes.Element):
    pass


class Exercise(SphinxDirective):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        page = current_page(self.env)
        page.report.features.append(Feature(page.name, self.lineno, "exercise"))
        title, _ = self.state.inline_text(": ".join(["Exercise", *self.arguments]), self.lineno - 1)
        exercise = box("exercise", *title)
        self.set_source_info(exercise)
        self.state.nested_parse(self.content, self.content_offset, exercise)
        return [exercise]


class SolutionMarker(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        marker = solution_marker(name=self.name)
        self.set_source_info(marker)
        return [marker]


def _is_marker(node: nodes.Node, name: str) -> bool:
    return isinstance(node, solution_marker) and node["name"] == name


def _fold_solution(exercise: nodes.container) -> str | None:
    """Move the solution into its exercise. Returns what is wrong with it, if anything."""
    after = exercise.parent.children[exercise.parent.index(exercise) + 1 :]
    markers = [node for node in after if isinstance(node, solution_marker)][:2]
    if not after or not _is_marker(after[0], "solution-start"):
        return "an exercise must be followed at once by {solution-start}"
    if len(markers) < 2 or not _is_marker(markers[1], "solution-end"):
        exercise.parent.remove(markers[0])
        return "this exercise's solution needs a {solution-end}, before the next heading"
    content = after[1 : after.index(markers[1])]
    for node in [*markers, *content]:
        exercise.parent.remove(node)
    solution = folded("Show the solution", *content, kind="solution")
    exercise += solution
    if not any(part.get("nb_element") == "cell_code" for part in solution.findall(nodes.container)):
        return "this exercise's solution needs a code cell"
    if not any("claim" in words["classes"] for words in solution.findall(marked)):
        return "this exercise's solution needs a {claim}, to check that it works"
    return None


def _fold_solutions(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    for node in list(doctree.findall(nodes.container)):
        if "exercise" in node["classes"] and (problem := _fold_solution(node)):
            page.fail(node.line, problem)
    for marker in list(doctree.findall(solution_marker)):
        page.fail(marker.line, f"this {{{marker['name']}}} belongs to no exercise")
        marker.parent.remove(marker)


def setup(app: Sphinx) -> None:
    app.add_directive("exercise", Exercise)
    app.add_directive("solution-start", SolutionMarker)
    app.add_directive("solution-end", SolutionMarker)
    app.connect("doctree-read", _fold_solutions, priority=ARRANGE)
