"""Short random scenarios about partitions, `AssetAndTimeSchedule` and draining."""

from datetime import timedelta

from dagclock.model.release import Release
from tests.airflow.features import has, imports
from tests.airflow.task_stories import HOUR, MINUTE, ShortStory

URIS = {"a": "s3://shop/a", "b": "s3://shop/b"}
MAPPERS = (
    "IdentityMapper()",
    "StartOfHourMapper()",
    "StartOfDayMapper()",
    "AllowedKeyMapper(['eu', 'us'])",
    "ChainMapper(IdentityMapper(), StartOfMonthMapper())",
)
DAILY = "upstream_mapper=StartOfDayMapper(), window=DayWindow()"
REGIONS = "upstream_mapper=FixedKeyMapper('all'), window=SegmentWindow(['eu', 'us'])"
ROLLUPS = (
    f"RollupMapper({DAILY})",
    f"RollupMapper({DAILY}, wait_policy=MinimumCount(2))",
    f"RollupMapper({DAILY}, wait_policy=MinimumCount(3))",
    f"RollupMapper({REGIONS})",
    "FanOutMapper(upstream_mapper=StartOfWeekMapper(), window=WeekWindow())",
)
NAMES = (
    *("CronPartitionTimetable", "PartitionedAssetTimetable", "IdentityMapper", "ChainMapper"),
    *("StartOfHourMapper", "StartOfDayMapper", "StartOfWeekMapper", "StartOfMonthMapper"),
    *("AllowedKeyMapper", "FixedKeyMapper", "RollupMapper", "FanOutMapper", "MinimumCount"),
    *("DayWindow", "WeekWindow", "SegmentWindow"),
)


class AssetStory(ShortStory):
    def tell(self) -> dict:
        self.is_keyed = has(self.release, "partitions") and self.chance(0.7)
        before = self.day - 10 * MINUTE
        self.deploy(before, "producer", self.producer(), "a")
        self.deploy(before, "consumer", self.consumer(), "")
        for dag_id in ("producer", "consumer"):
            self.runs_take(before, dag_id)
            late = self.some_time() if self.chance(0.2) else before
            self.add(late, "unpause", dag_id=dag_id)
        for _ in range(self.pick(0, 1, 2, 4)):
            self.add(self.some_time(), "asset_event", uri=self.pick(*URIS.values()), **self.key())
        if self.chance(0.25):
            dag_id = self.pick("producer", "producer", "consumer")
            self.add(self.some_time(), "trigger", dag_id=dag_id, **self.key())
        if self.chance(0.5):
            self.interrupt()
        return self.scenario()

    def deploy(self, at, dag_id: str, schedule: str, outlets: str) -> None:
        day = f"datetime({self.day.year}, {self.day.month}, {self.day.day})"
        limit = self.pick("", "", ", max_active_runs=1", ", max_active_runs=2")
        arguments = f"schedule={schedule}, start_date={day}, catchup={self.chance(0.5)}{limit}"
        body = "".join(f"{name} = Asset({uri!r})\n" for name, uri in URIS.items()) + (
            f"with DAG({dag_id!r}, {arguments}):\n"
            f"    BashOperator(task_id='work', bash_command='true', outlets=[{outlets}])\n"
        )
        newer = "".join(f"from airflow.sdk import {name}\n" for name in NAMES if name in body)
        self.add(at, "deploy", source=imports(self.release, body) + newer + body)

    def runs_take(self, at, dag_id: str) -> None:
        seconds = self.seconds(2, self.pick(20, 20, 100))
        state = "failed" if self.chance(0.1) else "success"
        self.add(at, "runs_take", dag_id=dag_id, seconds=seconds, state=state)

    def producer(self) -> str:
        if self.is_keyed and self.chance(0.85):
            offset = self.pick("", "", ", run_offset=-1", ", run_offset=1")
            return f"CronPartitionTimetable('0 * * * *', timezone='UTC'{offset})"
        return self.pick("'0 * * * *'", "'0 */2 * * *'")

    def consumer(self) -> str:
        condition = self.pick("a", "a", "(a | b)", "(a & b)")
        if self.is_keyed and self.chance(0.85):
            mapper = self.pick(*MAPPERS, *(ROLLUPS if has(self.release, "rollups") else ()))
            return f"PartitionedAssetTimetable({condition}, default_partition_mapper={mapper})"
        if has(self.release, "AssetAndTimeSchedule") and self.chance(0.8):
            kind = self.pick("CronTriggerTimetable", "CronDataIntervalTimetable")
            timetable = f"{kind}('20 * * * *', timezone='UTC')"
            return f"AssetAndTimeSchedule(timetable={timetable}, assets={condition})"
        return f"[{condition}]" if condition == "a" else condition

    def key(self) -> dict[str, str]:
        if not (self.is_keyed and self.chance(0.85)):
            return {}
        hour = self.day + self.random.randrange(5) * HOUR
        return {"partition_key": self.pick(*[f"{hour:%Y-%m-%dT%H:%M:%S}"] * 3, "eu", "us")}

    def interrupt(self) -> None:
        first = self.some_time()
        second = min(first + timedelta(seconds=self.seconds(10, 120)), self.day + 3.8 * HOUR)
        dag = {"dag_id": self.pick("producer", "consumer")}
        if self.chance(0.25):
            self.add(first, "scheduler_down")
            self.add(second, "scheduler_up")
            return
        drains = has(self.release, "drain") and self.chance(0.6)
        self.add(first, "drain" if drains else "pause", **dag)
        self.add(second, "unpause", **dag)


def asset_story(release: Release, seed: int) -> dict:
    return AssetStory(release, seed).tell()
