"""Runs in Airflow's own environment: saves the REST API's list of runs, whole and by the page."""

import sys
from importlib.metadata import version
from pathlib import Path

if version("apache-airflow").startswith("2"):
    from airflow.www.app import create_app

    client, api = create_app(testing=True).test_client(), "v1"
else:
    from airflow.api_fastapi.app import create_app
    from fastapi.testclient import TestClient

    client, api = TestClient(create_app("core")), "v2"
    client.headers["Authorization"] = f"Bearer {client.get('/auth/token').json()['access_token']}"

for name, query in {"api": "", "page": "?limit=3"}.items():
    reply = client.get(f"/api/{api}/dags/stock/dagRuns{query}")
    assert reply.status_code == 200, reply.text
    Path(f"{sys.argv[1]}-{name}.json").write_text(reply.text)
