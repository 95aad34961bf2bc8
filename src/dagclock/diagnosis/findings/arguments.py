"""DAG arguments that sit in `default_args`, which only tasks read."""

from collections.abc import Iterator
from dataclasses import replace

from dagclock.dagfile import Argument
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.findings.finding import Finding, Severity, finding
from dagclock.diagnosis.forecast import Forecast
from dagclock.model.dag import Dag

SCHEDULE_NAMES = ("schedule", "schedule_interval", "timetable")
DAILY = ("@daily", "0 0 * * *", "timedelta(days=1)", "timedelta(1)")


def misplaced(dag: DeployedDag) -> Iterator[Finding]:
    for argument in dag.found.misplaced:
        name = "schedule" if argument.name in SCHEDULE_NAMES else argument.name
        code = f"{name if name in ('schedule', 'catchup') else 'argument'}-in-default-args"
        is_overruled = name in dag.found.arguments
        case = "in-default-args/overruled" if is_overruled else "in-default-args"
        values = {"written": argument.name, "name": name, "source": argument.source}
        yield replace(
            finding(code, _severity(dag, name, argument), argument.line),
            facts=Facts(case, values),
            by_release={
                release: Facts(case, values | {"instead": _instead(forecast, name)})
                for release, forecast in dag.forecasts.items()
            },
        )


def _severity(dag: DeployedDag, name: str, argument: Argument) -> Severity:
    own, forecasts = dag.found.arguments.get(name), dag.forecasts.values()
    if own and own.source == argument.source:
        return "note"
    if forecasts and all(_changes_nothing(each.dag, name, argument) for each in forecasts):
        return "note"
    if name != "schedule" or own:
        return "warning"
    # It is no error where the DAG runs much as was meant, because that is the default.
    defaults = (DAILY if r.dag_rules.default_schedule else ("None",) for r in dag.importing)
    return "warning" if any(argument.source.strip("'\"") in each for each in defaults) else "error"


def _changes_nothing(dag: Dag, name: str, argument: Argument) -> bool:
    """Whether the DAG would run as it does if the argument were in its right place."""
    if name == "catchup" and not (dag.timetable.can_be_scheduled or dag.condition):
        return True
    return name != "schedule" and argument.source == repr(getattr(dag, name, ...))


def _instead(forecast: Forecast, name: str) -> Facts | None:
    """What the release does in the argument's place."""
    dag = forecast.dag
    if name == "schedule":
        runs_by_itself = dag.timetable.can_be_scheduled or dag.condition
        return Facts("runs-on", {"dag": dag}) if runs_by_itself else Facts("runs-when-triggered")
    if name == "catchup":
        case = "catchup-is-on" if dag.catchup else "catchup-is-off"
        return Facts(case, {"backlog": forecast.backlog_facts})
    if hasattr(dag, name):
        return Facts("has-argument", {"name": name, "value": str(getattr(dag, name))})
    return None


CHECKS = (misplaced,)
