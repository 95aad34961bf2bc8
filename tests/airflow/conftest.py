# These modules run inside Airflow's environments, and cannot be imported from ours.
collect_ignore = ["inside", "histories"]
