"""Each finding beside a near neighbour that must not get it."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from dagclock.diagnosis import Deployment, explain_source, findings_about_files
from dagclock.diagnosis.codes import CHAPTER_OF
from dagclock.diagnosis.files import GivenFile
from dagclock.views.finding_words import worded
from tests.diagnosis.asking import (
    BERLIN,
    LINES,
    NEW,
    NEW_YORK,
    NOW,
    OLD,
    asked,
    date,
    explained,
    findings,
    on_intervals,
    source,
)

MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"


class Case(NamedTuple):
    """`files` get the finding at the line of `argument`, and `others` do not get it."""

    heading: str
    argument: str
    words: str
    files: str | list[str]
    others: str | list[str] = source()

    @property
    def code(self):
        return self.heading.split()[1]


def events(*days):
    return f"events.EventsTimetable([{', '.join(map(date, days))}])"


def waiting(uri):
    return source(f"[Dataset({uri!r})]", dag_id="consumer")


def working(command, *schedule, **more):
    return source(*schedule, **more).replace('"true"', repr(command))


def sensing(schedule, arguments="", other="upstream"):
    sensor = f"ExternalTaskSensor(task_id='wait', external_dag_id={other!r}, {arguments})"
    head = "from airflow.sensors.external_task import ExternalTaskSensor; "
    return head + source(schedule).replace("BashOperator(", f"{sensor}; BashOperator(")


def retrying(minutes, retries):
    given = f"'retries': {retries}, 'retry_delay': timedelta(minutes={minutes})"
    return source(more=f"dagrun_timeout=timedelta(hours=1), default_args={{{given}}}")


def upstream(schedule='"0 5 * * *"', **more):
    return source(schedule, dag_id="upstream", **more)


def partitioned(schedule, **more):
    head = "from airflow.sdk import CronPartitionTimetable, PartitionedAssetTimetable; "
    return head + source(schedule, **more)


KEYED = partitioned("CronPartitionTimetable('0 5 * * *', timezone='UTC')", outlets='Dataset("a")')
BY_KEY = partitioned('PartitionedAssetTimetable(assets=Dataset("a"))', dag_id="consumer")
BOTH_ENDS = "load {{ data_interval_start }} {{ data_interval_end }}"
AN_HOUR = "execution_delta=timedelta(hours=1)"
SIX, DAYS_AGO = '"0 6 * * *"', "pendulum.today('UTC').subtract(days=1)"
PRODUCER = source(outlets='Dataset("s3://lake/sales")')
WEEKDAY_HOURS = "0 * * * 1-5"
CASES = [
    Case(
        "error import-error",
        "start_date",
        "did you mean 'Europe/Berlin'?",
        source(tz="Europe/Berln"),
        source(tz=BERLIN),
    ),
    Case(
        "error invalid-cron",
        "schedule",
        "its hour field is '24', and takes 0 to 23",
        source('"0 24 * * *"'),
        source('"0 23 * * *"'),
    ),
    Case("error invalid-cron", "schedule", "hour field is '24'", source('f"0 {4 * 6} * * *"')),
    Case("error invalid-cron", "schedule", "and has 4", source(on_intervals("0 6 * *", "UTC"))),
    Case("error invalid-cron", "schedule", "the presets are @hourly", source('"@dayly"')),
    Case(
        "warning possible-import-error",  # The loop moves the schedule down a line.
        "start_date",
        "If the file gets as far as making this DAG",
        source("1").replace("with DAG(", "for _ in Variable.get('on'):\n  with DAG("),
    ),
    Case(
        "warning one-version-only",
        "schedule",
        "Airflow 3.4 fails to import",
        source().replace("schedule=", "schedule_interval="),
    ),
    Case(
        "warning dag-not-seen",
        "dag",
        "never listed",
        "from airflow.decorators import dag" + "\n" * 7 + "@dag(schedule=None)\ndef job(): ...",
        "from airflow.decorators import dag\n@dag(schedule=None)\ndef job(): ...\njob()",
    ),
    Case(
        "warning duplicate-dag-id",
        "dag",
        "0.py, line 8",
        [source(), source()],
        [source(), source(dag_id="other")],
    ),
    Case(
        "error never-fires",
        "schedule",
        "'0 0 30 2 *'",
        source('"0 0 30 2 *"'),
        source('"0 0 29 2 *"'),
    ),
    Case(
        "warning day-or-weekday",
        "schedule",
        "that is 124 days; both fit on 12",
        source('"0 0 1-7 * 1"'),
        source('"0 0 1-7 * 1#1"'),
    ),
    Case(
        "warning uneven-step",
        "schedule",
        "After Fri 2027-01-29 00:00 comes Mon 2027-02-01 00:00, 3 days on",
        source('"0 0 */4 * *"'),
        source('"0 0 1 */4 *"'),
    ),
    Case(
        "warning uneven-step",
        "schedule",
        "15 minutes on",
        source('"*/45 * * * *"'),
        source('"*/15 */6 * * *"'),
    ),
    Case(
        "note short-months",
        "schedule",
        "February, April, June, September and November",
        source('"0 0 31 * *"'),
        source('"0 0 L * *"'),
    ),
    Case(
        "warning croniter-version",
        "schedule",
        "Up to version 6.1.0, croniter rejects it",
        source('"0 9 15W * *"'),
        source('"0 9 15 * *"'),
    ),
    Case("warning sixth-field", "schedule", "on the 12th of the month", source('"0 0 12 * * *"')),
    Case(
        "note large-backlog",
        "catchup",
        "Airflow 2.11: Unpausing makes 730 runs. Airflow 3.4: Unpausing makes 731 runs.",
        source(catchup=True),
        source(catchup=True, start=date("2026-12-20")),
    ),
    Case(
        "note large-backlog",
        "start_date",
        "Airflow 2.11: Catchup is on by default",
        source(catchup=None),
    ),
    Case(
        "warning start-date-moves",
        "start_date",
        "Airflow 2.11: Each parse moves it on before the first run is due, so no run ever comes.",
        source(start="datetime.now()"),
        source(more="description=str(datetime.now())"),
    ),
    Case(
        "warning start-date-future",
        "start_date",
        "Mon 2027-02-01 00:00 UTC, 30 days from now",
        source(start=date("2027-02-01")),
    ),
    Case(
        "warning end-date-passed",
        "more",
        "Tue 2026-12-01 00:00 UTC, has passed",
        source(more=f"end_date={date('2026-12-01')}"),
        source(more=f"end_date={date('2027-12-01')}"),
    ),
    Case(
        "error end-before-start",
        "more",
        "No run is ever scheduled",
        source(more=f"end_date={date('2024-12-31')}"),
        source(more=f"end_date={date('2025-01-02')}"),
    ),
    Case(
        "error no-runs",
        "schedule",
        "the event 2027-12-25 00:00:00 has no zone",
        source("events.EventsTimetable([pendulum.naive(2027, 12, 25)])"),
        source(events("2027-12-25")),
    ),
    Case(
        "warning events-over",
        "schedule",
        "ended at Fri 2026-12-25 00:00 UTC",
        source(events("2026-12-25")),
        source(events("2026-12-25", "2027-12-25")),
    ),
    Case(
        "error no-runs",
        "more",
        "No run falls due by end_date",
        source('"@yearly"', start=date("2027-01-02"), more=f"end_date={date('2027-06-01')}"),
        source('"@monthly"', start=date("2027-01-02"), more=f"end_date={date('2027-06-01')}"),
    ),
    Case(
        "error no-runs",
        "more",
        "max_active_runs is 0",
        source(more="max_active_runs=0"),
        source('"0 0 30 2 *"'),
    ),
    Case(
        "error schedule-in-default-args",
        "more",
        "Airflow 2.11: The DAG runs every day. Airflow 3.4: The DAG runs only when triggered.",
        source(None, more='default_args={"schedule_interval": "@hourly"}'),
        source(more='default_args={"retries": 2}'),
    ),
    Case(
        "warning catchup-in-default-args",
        "more",
        "Airflow 2.11: Catchup is on, and unpausing makes 730 runs.",
        source(catchup=None, more="default_args=dict(catchup=False)"),
    ),
    Case(
        "warning argument-in-default-args",
        "more",
        "The DAG has max_active_runs=16.",
        source(more='default_args={"max_active_runs": 1}'),
        source(more="max_active_runs=1"),
    ),
    Case(
        "warning missing-hour",
        "schedule",
        "Sun 2027-03-14 02:30 to 03:30",
        source('"30 2 * * *"', tz=NEW_YORK),
        source('"30 2 * * 1-5"', tz=NEW_YORK),
    ),
    Case(
        "warning missing-hour",
        "schedule",
        "Sun 2027-03-14 02:30 to 03:30",
        source('"30 2 * * *"', tz=NEW_YORK, more=f"end_date={date('2027-03-14T08:00')}"),
        source('"30 2 * * *"', start=date("2027-03-14T12:00", NEW_YORK)),
    ),
    Case(
        "warning repeated-hour",
        "schedule",
        "gets one run only: Sun 2027-11-07 01:30 EST",
        source('"30 1 * * *"', tz=NEW_YORK),
        source('"30 * * * *"', tz=NEW_YORK),
    ),
    Case(
        "warning clock-change-loses-run",
        "schedule",
        "The schedule loses 1 run: Sun 2027-03-14 02:30",
        source(on_intervals("30 2 * * *", NEW_YORK)),
        source(on_intervals("30 2 * * *", NEW_YORK), catchup=True),
    ),
    Case(
        "warning clock-change-loses-run",
        "schedule",
        "Mon 2027-03-15 00:00 EDT",
        source(repr(WEEKDAY_HOURS), tz=NEW_YORK),
        source(repr(WEEKDAY_HOURS)),
    ),
    Case(
        "warning clock-change-adds-run",
        "schedule",
        "Sun 2027-11-07 23:00 EST",
        source(repr(WEEKDAY_HOURS), tz=NEW_YORK),
        source('"0 * * * *"', tz=NEW_YORK),
    ),
    Case(
        "warning clock-change-race",
        "schedule",
        "lost if the file is parsed just as it falls due",
        source(on_intervals("0 2 * * *", NEW_YORK)),
        source(on_intervals("0 2 * * *", NEW_YORK), catchup=True),
    ),
    Case(
        "warning clock-change-loop",
        "schedule",
        "2027-11-08",
        source(on_intervals(WEEKDAY_HOURS, NEW_YORK), start=date("2027-01-01"), catchup=True),
        source(on_intervals("0 0-22 * * 1-5", NEW_YORK), start=date("2027-01-01"), catchup=True),
    ),
    Case(
        "warning clock-change-loop",
        "schedule",
        "Catchup never reaches the present.",
        source(on_intervals(WEEKDAY_HOURS, NEW_YORK), catchup=True),
    ),
    Case(
        "note timedelta-drifts",
        "schedule",
        "runs come 1 hour later",
        source("timedelta(days=1)", tz=BERLIN),
        source("timedelta(days=1)"),
    ),
    Case(
        "warning ds-other-day",
        "schedule",
        "The run dated Sat 2027-01-02 00:00 CET has the ds 2027-01-01.",
        working("{{ ds }}", '"@daily"', tz=BERLIN),
        source(tz=BERLIN),
    ),
    Case(
        "warning ds-other-day",
        "schedule",
        "Mon 2027-03-29 00:30 BST has the ds 2027-03-28",
        working("{{ ds }}", '"30 0 * * *"', tz="Europe/London"),
        source('"30 0 * * *"', tz="Europe/London", more=f"end_date={date('2027-03-01')}"),
    ),
    Case(
        "note ds-other-day",
        "schedule",
        "23:45 EST has the ds",
        source('"*/15 * * * *"', tz=NEW_YORK),
        source('"*/15 9-17 * * *"', tz=NEW_YORK),
    ),
    Case(
        "warning events-race",
        "schedule",
        "The next at risk is Sun 2027-07-04 00:00 UTC",
        source(events("2027-07-04")),
        source(events("2027-07-04"), catchup=True),
    ),
    Case(
        "note manual-run-stalls",
        "catchup",
        "Airflow 3.4: A manual run that takes the logical date",
        source(on_intervals("0 6 * * *", "UTC"), start=date("2027-01-01"), catchup=True),
        source(on_intervals("0 6 * * *", "UTC")),
    ),
    Case(
        "warning upgrade-changes-runs",
        "dag",
        "Airflow 2.11 then runs it every day, and 3.4 never",
        source(None),
        source("None"),
    ),
    Case(
        "note upgrade-changes-runs",
        "dag",
        "730 runs in 2.11, and 1 run in 3.4",
        source(catchup=None),
    ),
    Case(
        "note upgrade-changes-dates",
        "schedule",
        "Sat 2027-01-02 06:00 UTC has the ds 2027-01-01 in 2.11, and 2027-01-02 in 3.4",
        source(),
        source(on_intervals("0 6 * * *", "UTC")),
    ),
    Case("note upgrade-changes-dates", "schedule", "ds is undefined", waiting("a"), source("None")),
    Case(
        "warning asset-not-produced",
        "schedule",
        "job updates s3://lake/sales, which is another asset",
        [PRODUCER, waiting("s3://lake/Sales")],
        [PRODUCER, waiting("s3://lake/sales")],
    ),
    Case(
        "warning asset-not-produced",
        "schedule",
        "job has sales among its outlets as a string",
        [source(outlets='"sales"'), waiting("sales")],
    ),
    Case(
        "note asset-not-produced",
        "schedule",
        "job updates assets through an alias",
        [
            "from airflow.datasets import DatasetAlias; " + source(outlets='DatasetAlias("any")'),
            waiting("sales"),
        ],
    ),
    Case(
        "warning outlet-not-asset",
        "task",
        "The outlet 'sales' is a string",
        [source(outlets='"sales"'), waiting("sales")],
        PRODUCER,
    ),
    Case(
        "warning partitions-differ",
        "schedule",
        "with a partition key",
        [KEYED, waiting("a")],
        [KEYED, BY_KEY],
    ),
    Case(
        "warning partitions-differ",
        "schedule",
        "have no partition key",
        [source(outlets='Dataset("a")'), BY_KEY],
    ),
    Case(
        "note argument-in-default-args",
        "more",
        "max_active_runs=2",
        source(more='max_active_runs=2, default_args={"max_active_runs": 2}'),
    ),
    Case(
        "note start-date-moves",
        "start_date",
        "in a pause",
        source(start="pendulum.today('UTC').subtract(days=3)"),
    ),
    Case(
        "warning schedule-in-default-args",
        "more",
        "runs every day",
        source(None, more='default_args={"schedule": "@daily"}'),
    ),
    Case(
        "note asset-not-produced",
        "schedule",
        "Not every task's outlets",
        [source(outlets='Dataset(Variable.get("uri"))'), waiting("sales")],
    ),
    Case("note outlet-not-asset", "task", "is a string", source(outlets='"sales"')),
    Case(
        "warning asset-uri-refused",
        "task",
        "Where the postgres provider is installed, Airflow 3.4 fails",
        source(outlets='Dataset("postgres://db/shop.public.orders")'),
        source(outlets='Dataset("postgres://db/shop/public/orders")'),
    ),
    Case(
        "warning empty-interval",
        "task",
        "Airflow 3.4: The task uses both",
        working(BOTH_ENDS),
        [
            working(BOTH_ENDS, on_intervals("0 6 * * *", "UTC")),
            working("load {{ data_interval_end }}"),
        ],
    ),
    Case(
        "warning removed-variable",
        "task",
        "Airflow 3.4: The task's context has no dag_run.execution_date or next_ds",
        working("load {{ next_ds }} {{ dag_run.execution_date }}"),
        [
            working("load {{ ds }} {{ dag_run.conf }} {{ params.next_ds }}"),
            working("load {{ next_ds }}", more="user_defined_macros={'next_ds': 1}"),
        ],
    ),
    Case(
        "warning removed-variable",
        "task",
        "Airflow 2.11: The task's context has no dag_run.run_after",
        working("load {{ dag_run.run_after }}"),
    ),
    Case("note removed-variable", "task", "its default", working("{{ next_ds | default(1) }}")),
    Case(
        "warning no-logical-date",
        "task",
        "Airflow 3.4: A run that an asset starts has no logical date, so it has no ds",
        working("load {{ ds }}", '[Dataset("a")]'),
        [working("load {{ ds }}"), working("load {{ run_id }}", '[Dataset("a")]')],
    ),
    Case("note no-logical-date", "task", "triggered without", working("load {{ ds }}", "None")),
    Case(
        "warning sensor-never-matches",
        "task",
        "The sensor's dates never meet those of upstream.",
        [upstream(), sensing(SIX)],
        [upstream(), sensing(SIX, AN_HOUR), sensing(SIX, other="elsewhere")],
    ),
    Case(
        "warning sensor-never-matches",
        "task",
        "waits for a run dated Sat 2027-01-02 05:00 UTC",
        [upstream('"0 5 * * 1-5"'), sensing(SIX, AN_HOUR)],
        [upstream(), sensing('"0 6 * * 1-5"', "execution_date_fn=lambda date: choose(date)")],
    ),
    Case(
        "warning sensor-never-matches",
        "task",
        "The run dated Sun 2027-03-28 06:00 UTC waits",
        [upstream('"0 6 * * *"', tz=BERLIN), sensing(SIX, AN_HOUR)],
    ),
    Case(
        "warning sensor-never-matches",
        "task",
        "the task 'load', which upstream does not have",
        [upstream(SIX), sensing(SIX, "external_task_id='load'")],
        [upstream(SIX), sensing(SIX, "external_task_id='work'")],
    ),
    Case(
        "warning sensor-never-matches",
        "task",
        "Airflow 3.4: Assets start the runs of upstream",
        [upstream('[Dataset("a")]'), sensing(SIX)],
        [upstream("None"), sensing(SIX)],
    ),
    Case(
        "warning sensor-stale-run",
        "task",
        "Airflow 2.11: The sensor passes on an old run.",
        [upstream('"@hourly"'), sensing(SIX)],
        [upstream(), sensing(SIX, AN_HOUR), sensing(SIX, "execution_delta=timedelta(1)", "job")],
    ),
    Case(
        "warning timeout-before-retry", "more", "before any retry", retrying(60, 1), retrying(59, 1)
    ),
    Case(
        "warning timeout-before-retry", "more", "after 2 of them", retrying(25, 3), retrying(90, 0)
    ),
    Case(
        "warning start-date-moves",
        "start_date",
        "Airflow 2.11: It passes a run before that is due, so the DAG loses one every Monday.",
        source('"0 11 * * 1-6"', start=DAYS_AGO),
    ),
    Case(
        "note upgrade-changes-dates",
        "schedule",
        "A task uses ds, at line 15.",
        working("load {{ ds }}"),
        working("load {{ ds }}", "None"),
    ),
    Case(
        "note upgrade-changes-dates",
        "schedule",
        "No task is seen",
        working("{{ run_id }}"),
        source("None"),
    ),
    Case(
        "note asset-not-produced",
        "schedule",
        "on a triggerer that is running",
        source('[Asset("queue", watchers=[AssetWatcher("new", trigger)])]').replace(
            "from airflow import DAG", "from airflow.sdk import DAG, Asset, AssetWatcher"
        ),
    ),
]


def findings_in(folder, files):
    folder.mkdir()
    deployment = Deployment(asked())
    for number, text in enumerate([files] if isinstance(files, str) else files):
        (path := folder / f"{number}.py").write_text(text)
        deployment.add_files([GivenFile(path, folder)])
    assert not deployment.refused
    own = [finding for dag in deployment.dags for finding in findings(dag)]
    return [*own, *map(worded, findings_about_files(deployment))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.code)
def test_a_finding_comes_where_it_should_and_only_there(case, tmp_path):
    (finding,) = [f for f in findings_in(tmp_path / "a", case.files) if f.code == case.code]
    assert f"{finding.severity} {finding.code}" == case.heading
    assert finding.line == LINES[case.argument]
    assert case.words in finding.message
    assert not re.search(r"[.?]\.", finding.message)
    assert case.code not in [finding.code for finding in findings_in(tmp_path / "b", case.others)]


def test_every_code_is_tested_and_is_in_the_manual_with_its_chapter():
    assert {case.code for case in CASES} == set(CHAPTER_OF)
    rows = re.findall(r"^\| `([a-z-]+)` \|.*\| (\d+) \|$", MANUAL.read_text(), re.MULTILINE)
    assert {code: int(chapter) for code, chapter in rows} == CHAPTER_OF


@pytest.mark.parametrize(
    "text",
    [
        source(),
        source(tz=BERLIN),
        source('"0 9 * * 1-5"', tz=NEW_YORK),
        source('"*/15 * * * *"', tz=NEW_YORK),
        source('"0 */6 * * *"'),
        source('"0 13 * * 5#2"'),
        source('"0 12 L * *"', tz="Australia/Sydney"),
        source('"@quarterly"'),
        source('"@once"'),
        source('"@continuous"', more="max_active_runs=1"),
        source("None", start=None, catchup=None),
        source("timedelta(hours=4)", tz=BERLIN),
        source("relativedelta(months=1)"),
        source(catchup=True, start=date("2026-12-20")),
        source(start=date("2027-01-02")),
        source(events("2027-07-04"), catchup=True),
        source().replace("from airflow import DAG", "from airflow.sdk import DAG"),
        waiting("s3://made/elsewhere"),
    ],
    ids=lambda text: " ".join(text.splitlines()[9].split()),
)
@pytest.mark.parametrize("now", [NOW, "2027-03-14T06:59Z", "2027-10-31T00:30Z"])
def test_a_sound_dag_gets_no_warning(text, now):
    if "2026-12-20" in text or "events." in text:
        now = NOW
    dag = explained(text, now)
    assert dag.runs[NEW] is not None
    assert [finding for finding in findings(dag) if finding.severity != "note"] == []


@pytest.mark.parametrize(("releases", "severity"), [([OLD], "error"), ([OLD, NEW], "warning")])
def test_a_finding_is_an_error_only_if_it_is_one_on_every_version_asked_about(releases, severity):
    finding = findings(explained(source(start="datetime.now()"), releases=releases))[0]
    assert (finding.code, finding.severity) == ("start-date-moves", severity)


def test_the_delta_that_a_remedy_gives_is_each_releases_own_and_works(tmp_path):
    def sensor_findings(name, arguments):
        files = [upstream('"20 */4 * * *"'), sensing('"0 1,9,17 * * *"', arguments)]
        return [f for f in findings_in(tmp_path / name, files) if f.code.startswith("sensor")]

    (found,) = sensor_findings("none", "")
    deltas = dict(re.findall(r"Airflow ([\d.]+): .*? (execution_delta=.*?\))", found.remedy))
    assert deltas[NEW] == "execution_delta=timedelta(minutes=40)"
    for release, delta in deltas.items():
        assert all(f"Airflow {release}:" not in f.message for f in sensor_findings(release, delta))


def test_the_run_that_a_moving_start_is_said_to_lose_is_not_made():
    dag = explained(source('"0 11 * * 1-6"', start=DAYS_AGO), releases=[OLD])
    assert "due at Mon 2027-01-04 11:00" in findings(dag)[0].message
    assert [run.run_after.day for run in dag.runs[OLD][:4]] == [1, 2, 5, 6]


def test_findings_do_not_depend_on_how_many_runs_are_listed():
    for text in {case.files for case in CASES[::3] if isinstance(case.files, str)}:
        few, many = (explain_source(text, asked(count=n)).dags for n in (0, 20))
        assert [*map(findings, few)] == [*map(findings, many)]
