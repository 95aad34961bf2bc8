format: jb-book
root: book/index
parts:
  - caption: Schedules and runs
    chapters:
      - file: book/01-first-run
      - file: book/02-run-dates
      - file: book/03-pause-and-catchup
      - file: book/04-trigger-clear-backfill
      - file: book/lab
  - caption: Choosing a schedule
    chapters:
      - file: book/05-cron
      - file: book/06-timedelta
      - file: book/07-time-zones
      - file: book/08-assets
      - file: book/09-timetables
      - file: book/10-which-one
  - caption: In production
    chapters:
      - file: book/11-slow-runs-and-outages
      - file: book/12-changing-a-schedule
      - file: book/13-airflow-2-to-3
      - file: book/14-why-no-run
  - caption: Tasks and partitions
    chapters:
      - file: book/15-inside-a-run
      - file: book/16-waiting
      - file: book/17-partitions
  - caption: Your own DAGs
    chapters:
      - file: book/18-test-your-schedule
  - caption: Reference
    chapters:
      - file: book/explorer
      - file: book/cheat-sheet
      - file: book/recipes
      - file: book/what-changed
      - file: book/oddities
      - file: book/glossary
      - file: book/library
      - file: book/ledger
