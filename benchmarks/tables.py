"""Results as Markdown, ready for docs/benchmarks.md."""


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(row), "|")
    print(flush=True)
