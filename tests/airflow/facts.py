"""`make facts`: run the probes of `book/facts/` on real Airflow, and record where they held."""

import json
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from dagclock.book.rules.facts import FOLDER, RECORD, Probes, all_probes
from dagclock.errors import DagclockError
from dagclock.model.plurals import counted
from dagclock.model.release import RELEASES, Release
from tests.airflow.environments import ROOT, python_for
from tests.airflow.real import PROCESSES, run_inside
from tests.airflow.replay import choose


def problems(files: Sequence[Probes], release: Release, only: Sequence[str] = ()) -> Iterator[str]:
    """For each of these files' facts that does not hold on the release, why, and its words."""
    due = [
        (file, fact)
        for file in files
        for fact in file.facts
        if release.name in fact.releases and (not only or {file.path.stem, fact.name} & set(only))
    ]
    if not due:
        return
    with TemporaryDirectory() as folder:
        jobs, answers = Path(folder, "jobs.json"), Path(folder, "answers.json")
        jobs.write_text(json.dumps([[str(file.path), fact.name] for file, fact in due]))
        run_inside(python_for(release), "facts", jobs, answers)
        found = json.loads(answers.read_bytes())
    for (file, fact), problem in zip(due, found, strict=True):
        if problem:
            lines = [f"{file.path.name}: {fact.name} fails on Airflow {release.version}: {problem}"]
            yield "\n".join(lines + [f'  revisit "{words}"' for words in fact.wordings])


@click.command()
@click.argument("only", nargs=-1)
@click.option("--airflow", default="", help='Releases such as "3.1 3.4", a version, or "latest".')
def main(only: tuple[str, ...], airflow: str) -> None:
    """Try ONLY, which is files or facts by name, or else the files that are not yet confirmed.

    With --airflow alone, every file is tried. A file is recorded once it has held on all releases.
    """
    try:
        files = all_probes(ROOT / FOLDER)
        releases, unseen = choose(airflow or "all")
    except DagclockError as problem:
        raise click.UsageError(str(problem)) from None
    names = {file.path.stem for file in files} | {one.name for file in files for one in file.facts}
    if unknown := set(only) - names:
        raise click.UsageError(f"there is no fact or file named {', '.join(sorted(unknown))}")
    due = [file for file in files if only or airflow or not file.is_confirmed()]
    with ThreadPoolExecutor(PROCESSES) as pool:
        tried = pool.map(lambda on: list(problems(due, on, only)), [unseen] if unseen else releases)
        found = [problem for each in tried for problem in each]
    click.echo("\n".join(found) or "Every fact that was tried holds.")
    if found:
        sys.exit(f"{counted(len(found), 'failure')}.")
    if releases == list(RELEASES.values()):
        held = [file for file in files if file.is_confirmed() or not only or file.path.stem in only]
        (ROOT / FOLDER / RECORD).write_text("".join(f"{file.record}\n" for file in held))


if __name__ == "__main__":
    main()
