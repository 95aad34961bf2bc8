"""Records the samples for `why --runs`: `python -m tests.airflow.histories [RELEASE...]`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from dagclock.model.release import RELEASES, Release
from tests.airflow.environments import ROOT, airflow_env, python_for
from tests.airflow.real import IDEAL

SAMPLES = Path(__file__).with_name("samples")
NO_LOGIN = {
    "AIRFLOW__API__AUTH_BACKENDS": "airflow.api.auth.backend.default",
    "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "True",
    "AIRFLOW__API_AUTH__JWT_SECRET": "only for this throwaway installation",
}


def record(release: Release, home: Path) -> None:
    def run(*arguments: object, **settings: str) -> bytes:
        env = airflow_env(home) | settings | {"PYTHONPATH": str(ROOT / "src")}
        command = [python_for(release), "-m", *map(str, arguments)]
        return subprocess.check_output(command, env=env, cwd=ROOT)

    run(f"{__package__}.incident", **IDEAL)
    (home / "webserver_config.py").write_text("AUTH_ROLE_PUBLIC = 'Admin'")
    run(f"{__package__}.rest_api", SAMPLES / release.name, **NO_LOGIN)
    dag = ["-d", "stock"] if release.major == 2 else ["stock"]
    listed = run("airflow", "dags", "list-runs", *dag, "-o", "json")
    # Its log lines name the folder that Airflow is installed in.
    installed = str(python_for(release).parents[1]).encode()
    (SAMPLES / f"{release.name}-cli.json").write_bytes(listed.replace(installed, b"/opt/airflow"))


for name in sys.argv[1:] or RELEASES:
    with TemporaryDirectory() as folder:
        record(RELEASES[name], Path(folder))
