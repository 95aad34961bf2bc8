"""A claim must rest on the version that its sentence, heading, tab or question names."""

from collections.abc import Iterator
from functools import lru_cache

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Reach, Said, Setting
from dagclock.book.release_words import as_words
from dagclock.book.words.versions import VersionName, major, version_names


@lru_cache(1024)  # A heading speaks for many claims.
def named_versions(text: str) -> list[Said[VersionName]]:
    return [Said(name.words, name.start, name) for name in version_names(text)]


def single_versions(text: str) -> list[Said[VersionName]]:
    """Without "both versions", which speaks for its own sentence and not for those after it."""
    return [said for said in named_versions(text) if any(c.isdigit() for c in said.words)]


def covers(releases: frozenset[str], name: VersionName) -> bool:
    return name.lines <= set(map(major, releases)) and name.releases <= releases


def objections(setting: Setting, evidence: Evidence) -> Iterator[str]:
    if not evidence.releases:
        return
    own = named_versions(evidence.words)
    governing = own or setting.governing(named_versions, Reach.SENTENCE)
    governing = governing or setting.governing(single_versions, Reach.SECTION)
    if not governing:
        return
    fits = [covers(evidence.releases, said.meaning) for said in governing]
    if not (all(fits) if own else any(fits)):
        yield (
            f'stands under "{governing[fits.index(False)].words}", '
            f"but rests on Airflow {as_words(evidence.releases)}"
        )
        return
    # Else a value from both lines would pass under the name of either.
    around = [evidence.words, setting.text, *(frame.text for frame in setting.frames)]
    named = {line for text in around for one in named_versions(text) for line in one.meaning.lines}
    if unnamed := set(map(major, evidence.releases)) - named:
        yield (
            f'stands under "{governing[0].words}" alone, but rests on Airflow {min(unnamed)} too: '
            "name both, or read the value from one"
        )
