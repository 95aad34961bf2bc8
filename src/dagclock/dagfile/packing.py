"""A DAG file together with the modules that it imports, so that it can be read without a disk."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dagclock.dagfile.dagbag import Job
from dagclock.dagfile.folders import dag_files, unpacked, word_missing
from dagclock.dagfile.outside import Outside
from dagclock.errors import DagclockError
from dagclock.interpreter.source import NotPython, parse, parse_text, read_text
from dagclock.model.limits import read_limited
from dagclock.model.release import Release
from dagclock.model.scenario_format import located

TOP = Path("/")


@lru_cache(maxsize=256)
def _job_alone(source: str) -> Job:
    """The book deploys a source many times, on each release, and one walk often serves them all."""
    return Job(parse_text(source))


class PackedFile(NamedTuple):
    """Each path is relative, and begins with a folder that holds them all."""

    source: str
    path: str | None = None
    modules: Mapping[str, str] = {}

    def job(self, plugins: Mapping[str, type], outside: Outside) -> Job:
        if not self.path:
            alone = _job_alone(self.source)
            is_alone = not plugins and outside == Outside()
            return alone if is_alone else Job(alone.source, plugins, outside=outside)
        held = {TOP / path: text for path, text in self.modules.items()}
        root = TOP / Path(self.path).parts[0]
        return Job(parse(self.source, TOP / self.path), plugins, root, outside, held)


def pack_folder(
    folder: Path, release: Release, now: datetime, outside: Outside
) -> Iterator[tuple[Path, PackedFile]]:
    """Each file that Airflow would parse, after the name under which to speak of it."""

    def refuse(path: Path, reason: str) -> None:
        raise DagclockError(f"{path}: {reason}")

    for path in dag_files(folder, [release], refuse):
        is_zip = path.suffix == ".zip"
        with located(str(path)):
            for file in unpacked(path) if is_zip else [path]:
                if not word_missing(read_limited(file), release):
                    root = (file.parent if is_zip else folder).resolve()
                    place = root / file.relative_to(file.parent if is_zip else folder)
                    packed = _pack(place, root, path.stem if is_zip else "", release, now, outside)
                    yield path / file.name if is_zip else path, packed


def _pack(
    file: Path, root: Path, zip_name: str, release: Release, now: datetime, outside: Outside
) -> PackedFile:
    text, imported, top = read_text(file), set[Path](), root
    with suppress(NotPython):  # That is for the deploy to report.
        job = Job(parse(text, file), root=root, outside=outside)
        imported = job.bag(release, now).walk.state.modules.files
        top = min(job.folders, key=lambda folder: len(folder.parts))

    def name(path: Path) -> str:
        return Path(zip_name or top.name, path.relative_to(top)).as_posix()

    return PackedFile(text, name(file), {name(each): read_text(each) for each in sorted(imported)})
