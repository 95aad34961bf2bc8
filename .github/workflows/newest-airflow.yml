name: Replay on the newest Airflow

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: List the sentences to revisit
        shell: bash # Named, so that a failure inside the pipe fails the step.
        run: make --silent replay AIRFLOW=latest | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
