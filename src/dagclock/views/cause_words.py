"""The sentence for each cause that `why` gives, by its code and its case. See `sentences`.

`{was}` is "was" for a run that a story or a history tells of, and else "should have been".
"""

PASSES = "{passes}That lasts until a later run falls due."
LOOP = (
    "Airflow loops: after the run dated {date}, the timetable asks for the same run again. "
    "Nothing is scheduled.",
    PASSES,
)
ERROR = ("Airflow logs an error and schedules nothing: {error}.", PASSES)
PLAN_LOST = "A run was planned for then, but with catchup off a later parse planned past it."
LOST = "{is_lost}But no run is made then."
IN_THE_WAY = "In the way: {in_the_way}."
QUEUED = "The run {run} was waiting in the queue:"
BEHIND = (
    "lies behind the latest scheduled or backfill run, and catchup only goes forward from that "
    "one. Only a backfill or a trigger will make it."
)
DURING_PAUSE = "{asset} was updated at {at}, while the DAG was paused"
WAITING = "In {the_run}, {tasks:tasks} had been waiting since {since}"
LOOKS = f"{WAITING} for the run of {{name}} dated {{date}}."
FREE = "Clear that task, or mark it successful."

CAUSES: dict[str, str | tuple[str, ...]] = {
    "ran": "The run {run} {was} made at that instant.",
    "ran/dated": "The run {run} {was} made at that instant, with the logical date {date}.",
    "ran/several": "It is one of {count:run} then.",
    "unknown": "It depends on what only running the file would tell ({spots:spots}).",
    "unknown/too-long": "The simulation cannot get that far: {limit}.",
    "unknown/updates": "It depends on what is not simulated ({spots:spots}). Apart from that:",
    "unknown/also": "What is not simulated could change this ({spots:spots}).",
    "not-deployed": "Airflow had not seen a file with the DAG {dag_id}.",
    "not-deployed/unseen": "Airflow does not see the DAG ({rejection:located}).",
    "import-error": "The file fails to import ({rejection:located}).",
    "scheduler-down": "The scheduler was down.",
    "scheduler-down/queued": f"{QUEUED} the scheduler was down.",
    "paused/new": "The DAG was paused: it was new, and nobody had unpaused it.",
    "paused/by hand": "The DAG was paused: someone had switched it off.",
    "paused-after-failures": (
        "The DAG was paused: Airflow had switched it off on reaching "
        "max_consecutive_failed_dag_runs."
    ),
    "database-decides": (
        "This is for SQLite and MySQL. Postgres puts a run without a logical date elsewhere when "
        "it counts failures in a row, which changes whether the DAG is paused."
    ),
    "no-schedule": "The DAG has no schedule, so it runs only when it is triggered.",
    "misplaced-argument/schedule": "The schedule is in default_args, where it is ignored.",
    "misplaced-argument/catchup": "catchup is in default_args, where it is ignored.",
    "start-date-future": (
        "The start_date, {start}, had not come. The first run after it is due at {due}.",
        LOST,
    ),
    "start-date-moves": (
        "A date in the file is taken from the clock, so each parse moves it, and the next run "
        "with it."
    ),
    "interval-open": (
        "The interval that began at {start} had not closed. Its run is due when it does, at {due}.",
        LOST,
    ),
    "not-due": ("No run was due. The next was planned for {due}.", LOST),
    "not-due/just-then": "No run fell due at that very instant.",
    "wrong-zone": "The cron {cron} is read in {zone}, where it was {at}.",
    "clock-change": (
        "The clocks of {zone} change at {change}, which moves or drops the runs around it."
    ),
    "clock-change/loop": LOOP,
    "clock-change/error": ERROR,
    "clock-change/plan-lost": PLAN_LOST,
    "day-or-weekday": "The cron {cron} fires on its days of the month and on its days of the week.",
    "end-date-passed": "The next run would be dated after the end_date, {end}.",
    "once-spent": "The schedule is for one run only, and the DAG has had it.",
    "events-over": "No date was left in the timetable's list of events.",
    "never-fires": "The timetable, {timetable}, asked for no further run.",
    "never-fires/cron": "The date in the cron {cron} never comes.",
    "timetable-error/loop": LOOP,
    "timetable-error/error": ERROR,
    "catchup-off": "Catchup is off, so the run due then was skipped for good.",
    "catchup-off/edit": "Catchup is off, so the run that a later edit places there was skipped.",
    "catchup-off/plan-lost": PLAN_LOST,
    "hole": f"The run due then {BEHIND}",
    "hole/edit": f"The run that a later edit places there {BEHIND}",
    "max-active-runs": (
        "The DAG had as many active runs as max_active_runs allows ({limit}).",
        IN_THE_WAY,
    ),
    "logical-date-taken": "A run was due, but {run} already had its logical date, {date}.",
    "stalled": (
        "The run {run} holds the logical date {date}, and going on from it leads back to that "
        "date. Airflow schedules nothing.",
        PASSES,
    ),
    "backfill-empty": "The backfill made no run: its range held no missing interval.",
    "no-update": "The DAG was waiting for an update of {condition}.",
    "producer-failed": "A run of {producer} failed at {at}, so {asset} was not updated.",
    "uri-differs": "No task updates {awaited}. One updates {updated}, which is another asset.",
    "and-incomplete": "The DAG had an update of {heard:all}, and was waiting for {missing:all}.",
    "update-during-pause": f"{DURING_PAUSE}; that is lost.",
    "update-during-pause/comes-back": (
        f"{DURING_PAUSE}. With catchup on, the next update brings it back."
    ),
    "update-merged": "The update of {asset} at {at} merged with an earlier one that was waiting.",
    "queued-paused/queued": f"{QUEUED} the DAG was paused.",
    "queued-at-limit/queued": (
        f"{QUEUED} as many runs as are allowed at once were running (max_active_runs).",
        IN_THE_WAY,
    ),
    "queued-future/queued": f"{QUEUED} its logical date had not come.",
    "no-tasks": "The run {run} got no tasks, because the DAG has none.",
    "no-tasks/dates": (
        "The run {run} got no tasks, because its logical date is outside start_date to end_date."
    ),
    "queued-future/idle": "The tasks of {run} were waiting for its logical date, {date}.",
    "producer-skipped": "A task of {producer} was skipped at {at}, so {asset} was not updated.",
    "upstream": "In {the_run}, {tasks:tasks} had to wait for upstream work on {others:some}.",
    "upstream/behind": "Downstream, {tasks:tasks} had to wait too.",
    "depends-on-past": (
        f"{WAITING} because of depends_on_past: its state in the run before, {{earlier}}, was "
        "{state}.",
        f"{{has_failed}}{FREE}",
    ),
    "wait-for-downstream": (
        f"{WAITING} because of wait_for_downstream: in the run before, {{earlier}}, the state of "
        "{task_id} was {state}.",
        f"{{has_failed}}{FREE}",
    ),
    "retry-delay": "In {the_run}, {tasks:tasks} had failed at {since}, to retry at {date}.",
    "task-paused": f"{WAITING} for the DAG to be unpaused.",
    "run-timed-out": "{the_run:capital} failed at {end}, on reaching its dagrun_timeout.",
    "deadlock": "{the_run:capital} failed at {end}, because {tasks:tasks} could never start.",
    "pool-full": (f"{WAITING} for a slot in the pool {{name}}.", "It was full of {holders:some}."),
    "pool-missing": f"{WAITING} for the pool {{name}}, which nobody had made.",
    "pool-too-small": f"{WAITING} for more slots than the pool {{name}} has.",
    "max-active-tasks/run": f"{WAITING}, as the run had reached max_active_tasks ({{limit}}).",
    "max-active-tasks/dag": (
        f"{WAITING}, as the DAG's runs together had reached max_active_tasks ({{limit}})."
    ),
    "max-active-tis": f"{WAITING}, as {{name}} had been reached.",
    "behind-stuck-tasks": (
        f"{WAITING} behind tasks of a higher priority that could not start.",
        "This release tries only as many of a run's tasks as max_active_tasks.",
    ),
    "sensor-waiting/time": f"{WAITING} for {{date}} to come.",
    "sensor-waiting/outside": f"{WAITING} for something outside Airflow.",
    "sensor-waiting/no-dag": f"{LOOKS} No DAG has that id.",
    "sensor-waiting/no-run": (LOOKS, "There was none yet.", "{is_paused}That DAG was paused."),
    "sensor-waiting/run": f"{LOOKS} The state of that run, {{other}}, was {{state}}.",
    "sensor-waiting/task": f"{LOOKS} There, in {{other}}, the state of {{task_id}} was {{state}}.",
    "sensor-never-matches": (
        LOOKS,
        "The schedule of {name} has no such date.",
        "Its nearest run is dated {nearest}.",
    ),
    "sensor-failed": "{the_run:capital} failed, because the sensor {task} gave up at {end}.",
    "triggered-run": f"{WAITING} for the end of the run that it had triggered in {{name}}.",
    "draining": "The DAG was draining: it makes no new run, and pauses once its runs have ended.",
    "paused/drained": "The DAG was paused: someone had drained it, and its runs had ended.",
    "ran/keyed": "The run {run} {was} made at that instant, for the partition {key}.",
    "awaits-assets": "A run was due, but AssetAndTimeSchedule also needs the assets to be updated.",
    "update-has-key": (
        "The update of {asset} at {at} was for the partition {key}, and so does not start a DAG "
        "that is not partitioned."
    ),
    "update-lacks-key": (
        "The update of {asset} at {at} had no partition key, and so does not start this DAG."
    ),
    "key-not-mapped": "The DAG's mapper made no run of the key {key}, which {asset} got at {at}.",
    "partition-incomplete": (
        "After the update of {asset} at {at}, the partition {key} was not complete.",
        "It lacked {missing:key} of that asset.",
        "{needs_others}It lacked the same partition of another asset.",
    ),
    # From a real history.
    "ran/listed": (
        "The run {run} was made at that instant.",
        "Its logical date is {date}.",
        "It started at {start}.",
        "It ended at {end}.",
        "Its state is {state}.",
    ),
    "ran/cleared": (
        "The run {run} was due then. It has been cleared since, so the history no longer shows "
        "when it first ran. Its state is {state}."
    ),
    "unknown/nothing-in-the-way": (
        "The run due at {due} had not been made, and no other run was in its way. The history "
        "cannot tell why: it does not show a pause, a scheduler that is down, or a file that "
        "fails to import.",
        "{is_first}It has no earlier scheduled run, so the DAG may not have been deployed yet, "
        "or old runs were deleted.",
        "{is_last}It has no later run either, so check that it was saved after that time.",
    ),
    "unknown/stayed-queued": (
        "{the_run:capital} stayed queued with no other in its way, as it does if the DAG is "
        "paused or the scheduler is down."
    ),
    "unknown/dated-ahead": (
        "The history does not show when {others} was triggered. If that was before then, ahead "
        "of its logical date, it was in the way."
    ),
    "unknown/no-updates-listed": (
        "The history cannot tell whether the DAG's assets had been updated, or whether it was "
        "paused when they were."
    ),
    "unknown/off-the-page": (
        "The history cannot tell, as it is only one page of a longer list.",
        "Its runs were due from {first} to {last}.",
    ),
    "unknown/other-schedule": (
        "This may be wrong, since the file's schedule has no run like {other}. Either it has been "
        "edited, or Airflow has other settings, such as create_cron_data_intervals."
    ),
    "depends-on-past/listed": (
        "{the_run:capital} has not ended. Before it, {earlier} failed, and depends_on_past is set "
        "on {tasks:tasks}. If that is what failed, later runs wait until it is cleared or marked "
        "successful."
    ),
    # These go with any code.
    "/late": "The run due then, {run}, {was} made late, at {made}.",
    "/backfilled": "The run due then, {run}, was made by a backfill, at {made}.",
}


def template_for(code: str, case: str) -> str | tuple[str, ...]:
    return CAUSES.get(f"{code}/{case}" if case else code) or CAUSES[f"/{case}"]
