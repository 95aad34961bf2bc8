"""Short random scenarios about tasks. One seed always gives the same story.

A story draws a few themes and uses only those. To keep clear of races, every duration has its own
milliseconds, each DAG ticks at its own minute, and tasks that compete never tie on priority.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from random import Random

from dagclock.model.release import Release
from tests.airflow.features import has, imports

HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)
HOURS = 3
THEMES = (
    *("rules", "rules", "retries", "timeouts", "past", "pools", "limits", "outlets", "empty"),
    *("sensor", "external", "time", "push", "latest", "clear", "mark", "pause", "outage"),
    *("manual", "backlog", "edit"),
)
RULES = (
    *("all_success", "all_failed", "all_done", "all_skipped", "always", "one_success"),
    *("one_failed", "one_done", "none_failed", "none_skipped", "none_failed_min_one_success"),
)
ASSET = "Asset('s3://shop/a')"


@dataclass
class Task:
    task_id: str
    operator: str
    arguments: dict[str, object]
    upstream: list[str] = field(default_factory=list)

    @property
    def takes_time(self) -> bool:
        return self.operator in ("BashOperator", "FileSensor")


@dataclass
class Dag:
    dag_id: str
    minute: int
    arguments: dict[str, object] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)


def _listed(arguments: dict[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in arguments.items())


class ShortStory:
    """A scenario that is written without the simulator, and lasts a few hours."""

    def __init__(self, release: Release, seed: int) -> None:
        self.release = release
        self.random = Random(f"{type(self).__name__} {release.name} {seed}")
        self.day = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=self.random.randrange(365))
        self.events: list[tuple[datetime, dict]] = []

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def seconds(self, least: float, most: float) -> float:
        """Between these numbers of minutes."""
        return self.random.randint(int(least * 60_000), int(most * 60_000)) / 1000

    def span(self, least: float, most: float) -> str:
        return f"timedelta(seconds={self.seconds(least, most)})"

    def some_time(self) -> datetime:
        return self.day + timedelta(seconds=self.seconds(10, HOURS * 60))

    def add(self, at: datetime, action: str, **fields: object) -> None:
        self.events.append((at, {"at": at.isoformat(), "do": action, **fields}))

    def scenario(self) -> dict:
        events = [event for _, event in sorted(self.events, key=lambda pair: pair[0])]
        until = self.day + HOURS * HOUR + 53 * MINUTE
        return {"airflow": self.release.name, "until": until.isoformat(), "events": events}


class TaskStory(ShortStory):
    def __init__(self, release: Release, seed: int) -> None:
        super().__init__(release, seed)
        self.themes = set(self.random.sample(THEMES, self.pick(1, 2, 2, 3, 3, 4)))
        self.competes = bool(self.themes & {"pools", "limits"})
        self.weights = self.random.sample([2**power for power in range(10)], 10)
        self.weight_rule = self.pick("downstream", "downstream", "upstream", "absolute")
        self.has_intervals = self.chance(0.5)
        self.main, self.other = Dag("main", 20), Dag("other", 7)
        needs_two = self.themes & {"pools", "outlets", "external", "push"}
        self.dags = [self.main, self.other] if needs_two else [self.main]

    def uses(self, theme: str, odds: float = 1) -> bool:
        return theme in self.themes and self.chance(odds)

    def tell(self) -> dict:
        before = self.day - 10 * MINUTE
        for dag in self.dags:
            self.write(dag)
            self.add(before, "deploy", source=self.source(dag))
        if self.uses("pools"):
            self.add(before, "pool", name="scarce", slots=self.pick(1, 1, 2, 3))
            if self.chance(0.3):
                self.add(self.some_time(), "pool", name="scarce", slots=self.pick(0, 1, 2, 4))
        for dag in self.dags:
            self.time_tasks(dag, before)
            late = self.day + timedelta(seconds=self.seconds(90, 170))
            self.add(late if self.uses("backlog", 0.8) else before, "unpause", dag_id=dag.dag_id)
        self.intervene()
        return self.scenario()

    # The DAG files

    def source(self, dag: Dag) -> str:
        lines = [f"with DAG({dag.dag_id!r}, {_listed(dag.arguments)}):"]
        for task in dag.tasks:
            arguments = _listed({"task_id": repr(task.task_id)} | task.arguments)
            lines.append(f"    {task.task_id} = {task.operator}({arguments})")
        lines += [f"    {up} >> {task.task_id}" for task in dag.tasks for up in task.upstream]
        body = "\n".join(lines) + "\n"
        return imports(self.release, body) + body

    def write(self, dag: Dag) -> None:
        kind = "CronDataIntervalTimetable" if self.has_intervals else "CronTriggerTimetable"
        dag.arguments = {
            "schedule": f"{kind}('{dag.minute} * * * *', timezone='UTC')",
            "start_date": f"datetime({self.day.year}, {self.day.month}, {self.day.day})",
            "catchup": self.uses("backlog") or self.chance(0.3),
        }
        if dag is self.other and not self.uses("external"):
            if self.uses("outlets"):
                dag.arguments["schedule"] = f"[{ASSET}]"
            elif self.uses("push"):
                dag.arguments["schedule"] = None
        if self.chance(0.4):
            dag.arguments["max_active_runs"] = self.pick(1, 1, 2)
        if self.uses("timeouts", 0.6):
            dag.arguments["dagrun_timeout"] = self.span(20, 90)
        if self.uses("limits", 0.6):
            dag.arguments["max_active_tasks"] = self.pick(1, 2)
        size = self.pick(2, 3, 3, 4) if dag is self.main else self.pick(1, 1, 2)
        for task_id in "abcd"[:size]:
            earlier = [task.task_id for task in dag.tasks]
            upstream = [name for name in earlier if self.chance(0.4 if self.competes else 0.7)]
            dag.tasks.append(Task(task_id, "BashOperator", {"bash_command": "'true'"}, upstream))
        if dag is self.main:
            self.cast_operators(dag.tasks)
        for task in dag.tasks:
            task.arguments |= self.options(task)
            if self.competes:
                weight = {"priority_weight": self.weights.pop()}
                task.arguments |= weight | {"weight_rule": repr(self.weight_rule)}
        if dag is self.main and self.uses("outlets"):
            self.pick(*dag.tasks).arguments["outlets"] = f"[{ASSET}]"

    def cast_operators(self, tasks: list[Task]) -> None:
        makers = {
            "latest": lambda: ("LatestOnlyOperator", {}),
            "external": self.external_sensor,
            "time": self.time_sensor,
            "sensor": lambda: ("FileSensor", {"filepath": "'ready'"} | self.waiting()),
            "push": self.trigger_operator,
            "empty": lambda: ("EmptyOperator", {}),
        }
        wanted = [make for theme, make in makers.items() if self.uses(theme)][: len(tasks)]
        places = sorted(self.random.sample(range(len(tasks)), len(wanted)))
        for place, make in zip(places, wanted, strict=True):
            tasks[place].operator, tasks[place].arguments = make()

    def options(self, task: Task) -> dict[str, object]:
        options: dict[str, object] = {}
        if task.upstream and self.uses("rules", 0.8):
            newer = [rule for rule in ["all_done_min_one_success"] if has(self.release, rule)]
            options["trigger_rule"] = repr(self.pick(*RULES, *newer))
        if self.uses("retries", 0.7):
            options |= {"retries": self.pick(1, 1, 2), "retry_delay": self.span(2, 25)}
            if self.chance(0.2):
                options |= {"retry_exponential_backoff": True, "max_retry_delay": self.span(5, 40)}
        if self.uses("timeouts", 0.4):
            options["execution_timeout"] = self.span(5, 30)
        if self.uses("past", 0.6):
            options[self.pick("depends_on_past", "depends_on_past", "wait_for_downstream")] = True
        if self.uses("pools", 0.8):
            options |= {"pool": "'scarce'", "pool_slots": self.pick(1, 1, 1, 2)}
        if self.uses("limits", 0.4):
            options["max_active_tis_per_dag"] = 1
        return options

    def waiting(self, modes: tuple[str, ...] = ("poke", "reschedule", "deferrable")) -> dict:
        options = {"poke_interval": self.seconds(9, 20), "timeout": self.seconds(20, 90)}
        mode = self.pick(*modes)
        options |= {"deferrable": True} if mode == "deferrable" else {"mode": repr(mode)}
        return options | ({"soft_fail": True} if self.chance(0.25) else {})

    def external_sensor(self) -> tuple[str, dict]:
        gap = self.main.minute - self.other.minute
        options = {
            "external_dag_id": "'other'",
            "external_task_id": self.pick("'a'", "'a'", None),
            "execution_delta": f"timedelta(minutes={self.pick(gap, gap, gap, gap + 60, 0)})",
        }
        if self.chance(0.4):
            options["failed_states"] = "['failed']"
        return "ExternalTaskSensor", options | self.waiting()

    def time_sensor(self) -> tuple[str, dict]:
        target = self.some_time().replace(microsecond=0)
        operator, options = self.pick(
            ("TimeDeltaSensor", {"delta": self.span(5, 70)}),
            ("DateTimeSensor", {"target_time": repr(target.isoformat())}),
            ("TimeSensor", {"target_time": f"time({target.hour}, {target.minute}, 31)"}),
        )
        if operator != "TimeSensor" and self.chance(0.3):
            return f"{operator}Async", options
        return operator, options | self.waiting(("poke", "reschedule"))

    def trigger_operator(self) -> tuple[str, dict]:
        options: dict[str, object] = {"trigger_dag_id": "'other'"}
        if self.competes or self.chance(0.4):
            options["logical_date"] = "'{{ logical_date }}'"
            options |= self.pick({}, {"reset_dag_run": True}, {"skip_when_already_exists": True})
        if self.chance(0.5):
            options |= {"wait_for_completion": True, "poke_interval": self.random.randint(500, 999)}
            options |= self.pick({}, {}, {"deferrable": True})
        return "TriggerDagRunOperator", options

    # The events

    def time_tasks(self, dag: Dag, before: datetime) -> None:
        may_fail = self.themes & {"rules", "retries", "past", "clear", "mark", "external", "push"}
        states = ("success", "success", "failed", "failed", "skipped") if may_fail else ["success"]
        for task in dag.tasks:
            if not task.takes_time:
                continue
            times = [before, self.some_time()] if self.chance(0.4) else [before]
            for at in times:
                self.add(
                    at,
                    "task_takes",
                    dag_id=dag.dag_id,
                    task_id=task.task_id,
                    seconds=self.seconds(2, self.pick(20, 40, 80)),
                    state=self.pick("success", "success", *states),
                )

    def intervene(self) -> None:
        for theme in ("clear", "mark"):
            for _ in range(self.pick(1, 2) if self.uses(theme) else 0):
                self.touch_a_run(theme)
        first, second = sorted([self.some_time(), self.some_time()])
        if self.uses("pause"):
            dag_id = self.pick(*self.dags).dag_id
            drains = has(self.release, "drain") and self.chance(0.4)
            self.add(first, "drain" if drains else "pause", dag_id=dag_id)
            self.add(second, "unpause", dag_id=dag_id)
        first, second = sorted([self.some_time(), self.some_time()])
        if self.uses("outage"):
            self.add(first, "scheduler_down")
            self.add(second, "scheduler_up")
        if self.uses("manual"):
            at = self.some_time()
            date = at.replace(second=1, microsecond=0) + self.pick(-90, -5, -5, 30) * MINUTE
            is_dated = self.competes or self.chance(0.6)
            dated = {"logical_date": date.isoformat()} if is_dated else {}
            self.add(at, "trigger", dag_id="main", **dated)
        if self.uses("edit"):
            self.edit()

    def touch_a_run(self, action: str) -> None:
        hour = self.pick(0, 0, 1)
        date = self.day + hour * HOUR + self.main.minute * MINUTE
        begins = date + HOUR if self.has_intervals else date
        fields = {"dag_id": "main", "logical_date": date.isoformat()}
        if action == "mark" or self.chance(0.7):
            fields["task_id"] = self.pick(*self.main.tasks).task_id
        if action == "mark":
            fields["state"] = self.pick("success", "success", "failed")
        self.add(begins + timedelta(seconds=self.seconds(1, 85)), action, **fields)

    def edit(self) -> None:
        tasks = self.main.tasks
        if self.chance(0.5):
            weight = {"priority_weight": self.weights.pop(), "weight_rule": repr(self.weight_rule)}
            arguments = {"bash_command": "'true'"} | weight
            tasks.append(Task("e", "BashOperator", arguments, [self.pick(*tasks).task_id]))
        else:
            for task in tasks:
                for name in ("depends_on_past", "wait_for_downstream", "trigger_rule"):
                    task.arguments.pop(name, None)
        at = self.some_time()
        self.add(at, "deploy", source=self.source(self.main))
        if tasks[-1].task_id == "e":
            self.add(at, "task_takes", dag_id="main", task_id="e", seconds=self.seconds(2, 20))


def task_story(release: Release, seed: int) -> dict:
    return TaskStory(release, seed).tell()
