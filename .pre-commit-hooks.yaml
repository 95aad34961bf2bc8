- id: dagclock
  name: dagclock explain
  description: Fails on a DAG that Airflow would reject or never run. Imports and runs nothing.
  entry: dagclock explain --brief
  language: python
  types_or: [python, zip]
  files: (^|/)dags/
  # One process sees all the changed files, so that a DAG is judged beside its neighbours.
  require_serial: true
