"""What differs between Airflow 2 and 3. No other scheduling code tests a version number."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from dagclock.errors import DagclockError
from dagclock.instants import zone


@dataclass(frozen=True)
class Settings:
    """The Airflow settings that bear on scheduling, under their own names."""

    catchup_by_default: bool
    create_cron_data_intervals: bool
    create_delta_data_intervals: bool  # Both versions accept it and never read it.
    dags_are_paused_at_creation: bool = True
    max_active_runs_per_dag: int = 16
    default_timezone: str = "UTC"


@dataclass(frozen=True)
class Version:
    """One Airflow release, as the rules that set it apart."""

    major: int
    release: str
    settings: Settings

    # Timetables
    timedelta_always_has_intervals: bool
    months_round_as_30_days: bool
    interval_must_advance: bool
    starts_without_start_date: bool
    continuous_never_runs_backwards: bool

    # Runs
    dated_by: Literal["logical_date", "run_after"]  # Names the run and orders the queue.
    every_run_has_logical_date: bool
    future_runs_stay_queued: bool
    resumes_from_run_in_the_way: bool
    scheduler_runs_backfills: bool
    asset_run_prefix: str

    def configured(self, config: dict[str, Any]) -> "Version":
        """This version with some settings changed. Raises on an unknown name or a wrong type."""
        defaults = vars(self.settings)
        for name, value in config.items():
            if name not in defaults:
                raise DagclockError(f"unknown setting {name!r}; known: {', '.join(defaults)}")
            if type(value) is not type(defaults[name]):
                raise DagclockError(f"{name} must be like {defaults[name]!r}, not {value!r}")
        settings = replace(self.settings, **config)
        zone(settings.default_timezone)
        return replace(self, settings=settings)


AIRFLOW_2 = Version(
    major=2,
    release="2.11.2",
    settings=Settings(
        catchup_by_default=True, create_cron_data_intervals=True, create_delta_data_intervals=True
    ),
    timedelta_always_has_intervals=True,
    months_round_as_30_days=True,
    interval_must_advance=False,
    starts_without_start_date=False,
    continuous_never_runs_backwards=False,
    dated_by="logical_date",
    every_run_has_logical_date=True,
    future_runs_stay_queued=True,
    resumes_from_run_in_the_way=False,
    scheduler_runs_backfills=False,
    asset_run_prefix="dataset_triggered",
)

AIRFLOW_3 = Version(
    major=3,
    release="3.3.2",
    settings=Settings(
        catchup_by_default=False,
        create_cron_data_intervals=False,
        create_delta_data_intervals=False,
    ),
    timedelta_always_has_intervals=False,
    months_round_as_30_days=False,
    interval_must_advance=True,
    starts_without_start_date=True,
    continuous_never_runs_backwards=True,
    dated_by="run_after",
    every_run_has_logical_date=False,
    future_runs_stay_queued=False,
    resumes_from_run_in_the_way=True,
    scheduler_runs_backfills=True,
    asset_run_prefix="asset_triggered",
)

VERSIONS = {version.major: version for version in (AIRFLOW_2, AIRFLOW_3)}
