"""Stand-ins for Airflow's classes. They record what the file wrote, for `rules/` to judge."""
