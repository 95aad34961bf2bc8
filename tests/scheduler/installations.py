"""A DAGs folder and a plugin, for the library's tests and for the replay of the same stories."""

HEAD = """\
from datetime import datetime, timedelta
from airflow import DAG
from airflow.operators.empty import EmptyOperator
"""
FILES = {
    "dags/sales.py": HEAD
    + """
from pathlib import Path
from common.times import START, when
with DAG(Path(__file__).stem, schedule=when(), start_date=START, catchup=True):
    EmptyOperator(task_id="work")
""",
    "dags/team/stock.py": HEAD
    + """
import os
from house_style import CATCHUP
cron = os.getenv("STOCK_CRON", "0 9 * * *") if os.environ["STAGE"] == "live" else None
with DAG("stock", schedule=cron, start_date=datetime(2025, 1, 1), catchup=CATCHUP):
    EmptyOperator(task_id="work")
""",
    "dags/common/__init__.py": "",
    "dags/common/times.py": """
from airflow.models import Variable
from .zones import START
def when():
    return f"0 {Variable.get('shop', deserialize_json=True)['opens']} * * *"
""",
    "dags/common/zones.py": """
import pendulum
START = pendulum.datetime(2025, 1, 2, tz="Asia/Baku")
""",
    "dags/drafts/wrong.py": HEAD + 'x = DAG("a b")',
    "dags/.airflowignore": "drafts",
    "dags/notes.py": "print 'Python 2, which safe mode never imports'",
    "plugins/house_style.py": "CATCHUP = False",
}
VALUES = {
    "variables": {"shop": '{"opens": 7}', "password": "hunter2"},
    "env": {"STAGE": "live", "STOCK_CRON": None, "TOKEN": "hunter2"},
}
SUBCLASSES = """
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable

class Open(CronTriggerTimetable):
    def __init__(self, cron, *, closed=(), **options):
        super().__init__(cron, **options)
        self.closed = list(closed)

    def serialize(self):
        return {**super().serialize(), "closed": self.closed}

    @classmethod
    def deserialize(cls, data):
        made = super().deserialize(data)
        made.closed = data["closed"]
        return made

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        last = last_automated_data_interval
        while True:
            info = super().next_dagrun_info(
                last_automated_data_interval=last, restriction=restriction
            )
            if not info or info.run_after.in_timezone(self._timezone).day not in self.closed:
                return info
            last = info.data_interval

class Forgetful(Open):
    def serialize(self):
        return {**super().serialize(), "closed": []}

class TwoDays(CronDataIntervalTimetable):
    def next_dagrun_info(self, **asked):
        info = super().next_dagrun_info(**asked)
        start, end = info.data_interval
        return DagRunInfo.interval(start, self._get_next(end))

class Plain(DeltaDataIntervalTimetable):
    pass

class Plugin(AirflowPlugin):
    name = "built_on"
    timetables = [Open, Forgetful, TwoDays, Plain]
"""
SCHEDULES = {
    "open": 'Open("0 1 * * *", timezone="Asia/Baku", closed=[2, 5])',
    "two_days": 'TwoDays("0 6 * * *", "UTC")',
    "plain": "Plain(timedelta(hours=36))",
}
FORGETFUL = {"forgetful": 'Forgetful("0 1 * * *", timezone="Asia/Baku", closed=[2, 5])'}


def write_folder(top):
    for name, text in FILES.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    return top / "dags"


def deploy_subclasses(airflow, folder, schedules=SCHEDULES, *, catchup=True):
    (folder / "built_on.py").write_text(SUBCLASSES)
    airflow.install_plugin(folder / "built_on.py")
    dags = (
        f'with DAG("{name}", schedule={code}, start_date=datetime(2025, 1, 1), '
        f"catchup={catchup}):\n"
        '    EmptyOperator(task_id="work")\n'
        for name, code in schedules.items()
    )
    imports = "from built_on import Forgetful, Open, Plain, TwoDays\n"
    airflow.deploy(HEAD + imports + "".join(dags), unpause=True)
