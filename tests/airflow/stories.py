"""Random scenarios that mix every kind of event. One seed always gives the same story.

Events fall on odd seconds, away from ticks and from each other, since at one instant real Airflow
has races and the simulator promises nothing.
"""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random

from dagclock import Airflow
from dagclock.errors import LimitExceeded
from dagclock.model.instants import offset_changes, zone
from dagclock.model.release import Release
from tests.airflow.features import has
from tests.airflow.random_dags import DAY, HOUR, SCHEDULES, URIS, RandomDags
from tests.airflow.strategies import ZONES

# Each costs a process of its own.
CONFIGS = (
    {
        "catchup_by_default": True,
        "create_cron_data_intervals": True,
        "create_delta_data_intervals": False,
        "max_active_runs_per_dag": 2,
    },
    {
        "catchup_by_default": False,
        "create_cron_data_intervals": False,
        "create_delta_data_intervals": True,
        "dags_are_paused_at_creation": False,
        "default_timezone": "America/New_York",
    },
)
# The DAGs of a story, each with its outlets.
CASTS = (
    *[{"job": ""}] * 4,
    {"job": "a", "consumer": ""},
    {"job": "a", "other": "b, c", "consumer": ""},
    {"job": "a", "relay": "b", "consumer": ""},
)


def run_story(release: Release, seed: int, configs: tuple[dict, ...] = CONFIGS) -> dict:
    random = Random(f"{release.name} {seed}")
    while True:
        # On Airflow too, some stories never end, such as @continuous runs of no time. Draw again.
        with suppress(LimitExceeded):
            story = Story(release, random, configs)
            story.tell()
            if not (story.crashes_the_scheduler() or story.races_the_parser()):
                return story.airflow.scenario


class Story(RandomDags):
    def __init__(self, release: Release, random: Random, configs: tuple[dict, ...]) -> None:
        period = random.choice([*SCHEDULES, HOUR, DAY, DAY])
        tz = random.choice(["UTC", "America/New_York", random.choice(ZONES)])
        year = datetime(random.randint(2024, 2028), 1, 1, tzinfo=UTC)
        changes = offset_changes(zone(tz), year, year + 364 * DAY)
        landmark = random.choice([*changes, *changes, year + random.randrange(365) * DAY])
        start = landmark - random.randint(1, 5) * period + timedelta(seconds=67)
        config = random.choice([{}, {}, {}, *configs])
        if config == CONFIGS[0] and has(release, "batch_asset_events"):
            config = config | {"batch_asset_events": True}
        super().__init__(random, Airflow(release.name, start, config=config), period, tz)
        self.outlets = random.choice(CASTS)
        self.dag_ids = list(self.outlets)

    def tell(self) -> None:
        airflow = self.airflow
        airflow.scheduler_down()  # Or a DAG that begins unpaused would run before runs_take.
        for dag_id in self.dag_ids:
            self.deploy(dag_id)
            if self.needs_time(dag_id) or self.chance(0.4):
                self.runs_take(dag_id)
        airflow.scheduler_up()
        for dag_id in self.dag_ids:
            self.wait(0.1)
            if self.chance(0.9):
                airflow.unpause(dag_id)
        actions = [
            self.switch,
            self.trigger,
            self.clear,
            self.runs_take,
            self.deploy,
            self.outage,
        ]
        if self.has("backfill"):
            actions.append(self.backfill)
        actions = self.random.sample(actions, self.random.randint(1, 4))
        actions += [self.asset_event] * ("consumer" in self.dag_ids)
        for _ in range(self.random.randint(1, 8)):
            self.wait(self.pick(0.2, 1, 2.5))
            self.pick(*actions)(self.pick(*self.dag_ids))
        self.wait(4)

    def crashes_the_scheduler(self) -> bool:
        """What happens next depends on how it is restarted, which the replay does not play."""
        return any(decision.plan.id_holder for decision in self.decisions())

    def races_the_parser(self) -> bool:
        """Past a taken date, this kind of DAG dates its run by whenever it is next parsed."""
        return any(
            each.plan.taken
            and each.dag.timetable.name == "DeltaTriggerTimetable"
            and not each.dag.catchup
            for each in self.decisions()
        )

    def decisions(self) -> list:
        return [each for dag in self.airflow.simulation.dags.values() for each in dag.decisions]

    def wait(self, periods: float) -> None:
        self.airflow.run_until(self.airflow.now + self.odd_time(periods))

    def odd_time(self, periods: float) -> timedelta:
        """Up to this many periods. The even seconds keep the clock's own seconds odd."""
        return 2 * timedelta(
            seconds=self.random.randint(1, int(periods * self.period.total_seconds() / 2))
        )

    # Events

    def switch(self, dag_id: str) -> None:
        (self.airflow.unpause if self.airflow.is_paused(dag_id) else self.airflow.pause)(dag_id)

    def outage(self, _dag_id: str) -> None:
        airflow = self.airflow
        (airflow.scheduler_down if airflow.simulation.is_up else airflow.scheduler_up)()

    def trigger(self, dag_id: str) -> None:
        self.airflow.trigger(
            dag_id, self.pick(None, self.round_date(-6, 0), self.round_date(-1, 2))
        )

    def clear(self, dag_id: str) -> None:
        dates = [run.logical_date for run in self.airflow.runs if run.dag_id == dag_id]
        self.airflow.clear(dag_id, self.pick(*filter(None, dates[-4:]), self.round_date(-3, 0)))

    def backfill(self, dag_id: str) -> None:
        first = self.round_date(-self.pick(3, 3, 14), -1)
        self.airflow.backfill(dag_id, first, self.round_date(-3, 1))

    def asset_event(self, _dag_id: str) -> None:
        self.airflow.asset_event(self.pick(*URIS))

    def runs_take(self, dag_id: str) -> None:
        duration = self.odd_time(self.pick(0.3, 1.5, 3.5)) + timedelta(
            milliseconds=self.random.randint(1, 999)
        )
        self.airflow.runs_take(dag_id, duration, state=self.pick("success", "success", "failed"))

    def deploy(self, dag_id: str) -> None:
        self.airflow.deploy(self.source(dag_id, self.outlets[dag_id]))

    def needs_time(self, dag_id: str) -> bool:
        """Runs of these would all happen at one instant if they took no time."""
        dag = self.airflow.dag(dag_id)
        return bool(dag.outlets) or dag.timetable.name == "ContinuousTimetable"
