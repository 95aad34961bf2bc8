name: Weekly checks

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the project
        run: make --silent .venv/ready
      - name: List the sentences to revisit
        shell: bash # Named, so that a failure inside the pipe fails the step.
        run: |
          status=0
          .venv/bin/python -m tests.airflow.replay --airflow latest > replay.txt 2>&1 || status=$?
          case $status in
            0) verdict="The newest Airflow reproduces the book" ;;
            4) verdict="Airflow differs: revisit these sentences" ;;
            3) verdict="Our driver broke: mend tests/airflow/inside/" ;;
            *) verdict="The replay could not run" ;;
          esac
          { echo "## $verdict"; echo; sed 's/^/    /' replay.txt; } | tee -a "$GITHUB_STEP_SUMMARY"
          exit $status
      - name: List the facts to revisit
        if: ${{ !cancelled() }}
        shell: bash
        run: make --silent facts AIRFLOW=latest 2>&1 | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"

  links-and-rules:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Check the outside links and their anchors
        run: make links
      - name: Try the rules on many more stories
        if: ${{ !cancelled() }}
        run: .venv/bin/dagclock check
        env:
          DAGCLOCK_STORIES: "50"
