"""The arguments of Airflow's own operators, and the attributes of its DAG and enums, by release.

They are in the table of `importable.py`, on lines that have one of these in place of a module:

    BaseOperator()   the arguments of every operator
    BashOperator()   those that an operator, or a form such as `@task.bash()`, adds to them
    State            the attributes of a class. Of an enum, only those in capitals
"""

from dagclock.model.importable import ANY
from dagclock.model.release import RELEASES, Release


def attributes_of(name: str, release: Release) -> dict[str, str] | None:
    return release.importable.names(name)


def arguments_of(operator: str, release: Release, *, is_standard: bool) -> set[str] | None:
    """None if it may take anything. `is_standard` says that it is from the standard provider.

    Airflow 3 has all its operators there, and no release fixes the provider's version.
    """
    sources = [release]
    if is_standard or release.major > 2:
        sources += (each for each in RELEASES.values() if each.major > 2)
    listed = [attributes_of(f"{operator}()", each) for each in sources]
    if all(names is None for names in listed):
        return None
    listed.append(attributes_of("BaseOperator()", release))
    taken = {name for names in listed for name in names or ()}
    return None if ANY in taken else taken
