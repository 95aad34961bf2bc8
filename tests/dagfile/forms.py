"""Ways to write a DAG, and what each comes to.

`test_forms.py` holds the reader to these answers, and `tests/airflow/test_example_dags.py` holds
it to real Airflow on the same sources.
"""

from tests.dagfile.forms_of_arguments import ASSETS, DATES, DEFAULT_ARGS, OPTIONS, SCHEDULES
from tests.dagfile.forms_of_code import CHANGES, DISCOVERY, FLOW, INDIRECT
from tests.dagfile.forms_of_errors import CAUGHT, REFUSED, TASK_ARGUMENTS, UNCERTAIN
from tests.dagfile.forms_of_indirection import DATE_FUNCTIONS, DECORATED, GENERATORS, REPLACED
from tests.dagfile.forms_of_mistakes import ATTRIBUTES, CALLS, LINKS
from tests.dagfile.forms_of_tasks import EDGES, OPERATORS, SETTINGS, UNMODELLED

GROUPS = {
    "dates": DATES,
    "default_args": DEFAULT_ARGS,
    "schedules": SCHEDULES,
    "options": OPTIONS,
    "assets": ASSETS,
    "discovery": DISCOVERY,
    "flow": FLOW,
    "changed": CHANGES,
    "indirectly": INDIRECT,
    "caught": CAUGHT,
    "uncertain": UNCERTAIN,
    "refused": REFUSED,
    "task arguments": TASK_ARGUMENTS,
    "calls": CALLS,
    "links": LINKS,
    "attributes": ATTRIBUTES,
    "edges": EDGES,
    "settings": SETTINGS,
    "operators": OPERATORS,
    "unmodelled": UNMODELLED,
    "decorated": DECORATED,
    "generators": GENERATORS,
    "date functions": DATE_FUNCTIONS,
    "replaced": REPLACED,  # Real Airflow loads each of these in a process of its own.
}
FORMS = {
    f"{group}: {name}": form for group, forms in GROUPS.items() for name, form in forms.items()
}
