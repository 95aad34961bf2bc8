"""`make facts`: run the probes of `book/facts/` on real Airflow, and record where they held."""

import json
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from dagclock.book.report import Fact
from dagclock.book.rules.facts import FOLDER, RECORD, Probes, all_probes
from dagclock.errors import DagclockError
from dagclock.model.plurals import counted
from dagclock.model.release import RELEASES, Release
from tests.airflow.environments import ROOT, python_for
from tests.airflow.real import INSIDE, PROCESSES, run_inside
from tests.airflow.replay import choose

BENCH = [*sorted(INSIDE.glob("facts/*.py")), INSIDE / "pasted" / "live.py"]


def record_of(file: Probes) -> str:
    """It ends with a digest, which no build compares, of the bench and the DAG files it names."""
    stems = set(re.findall(r"\w+", file.path.read_text("utf-8")))
    inputs = (one for folder in ("dags", "plugins") for one in ROOT.glob(f"book/{folder}/*.py"))
    named = sorted(one for one in inputs if one.stem in stems)
    texts = [one.read_text("utf-8-sig") for one in (*BENCH, *named)]
    return f"{file.heading} {sha256(repr(texts).encode()).hexdigest()[:20]}"


def is_confirmed(file: Probes) -> bool:
    return file.recorded() == record_of(file)


def problems(
    files: Sequence[Probes], release: Release, only: Sequence[str] = (), on: Release | None = None
) -> list[str]:
    """Why each fact of the release does not hold, and its words. `on` is tried in its place."""
    due = [
        (file, fact)
        for file in files
        for fact in file.facts
        if release.name in fact.releases and (not only or {file.path.stem, fact.name} & set(only))
    ]
    return _run(due, on or release) if due else []


def _run(due: list[tuple[Probes, Fact]], release: Release) -> list[str]:
    with TemporaryDirectory() as folder:
        jobs, answers = Path(folder, "jobs.json"), Path(folder, "answers.json")
        jobs.write_text(json.dumps([[str(file.path), fact.name] for file, fact in due]))
        run_inside(python_for(release), "facts", jobs, answers)
        found = json.loads(answers.read_bytes())
    return [
        f"{file.path.name}: {fact.name} fails on Airflow {release.version}: {problem}"
        + "".join(f'\n  revisit "{words}"' for words in fact.wordings)
        for (file, fact), problem in zip(due, found, strict=True)
        if problem
    ]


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
    due = [file for file in files if only or airflow or not is_confirmed(file)]
    with ThreadPoolExecutor(PROCESSES) as pool:
        tried = pool.map(lambda release: problems(due, release, only, unseen), releases)
        found = [problem for each in tried for problem in each]
    if releases == list(RELEASES.values()):
        whole = [file for file in due if not only or file.path.stem in only]
        _record(files, whole, failed={problem.partition(":")[0] for problem in found})
    click.echo("\n".join(found) or "Every fact that was tried holds.")
    if found:
        sys.exit(f"{counted(len(found), 'failure')}.")


def _record(files: list[Probes], tried: list[Probes], failed: set[str]) -> None:
    sound = (file for file in files if file.path.name not in failed)
    lines = [record_of(file) if file in tried else file.recorded() for file in sound]
    (ROOT / FOLDER / RECORD).write_text("".join(f"{line}\n" for line in lines if line))


if __name__ == "__main__":
    main()
