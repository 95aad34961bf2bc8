"""The fields of a cron expression, in the order in which Airflow reads them."""

MINUTE, HOUR, DAY_OF_MONTH, MONTH, DAY_OF_WEEK, SECOND, YEAR = range(7)
NAMES = ("minute", "hour", "day of month", "month", "day of week", "second", "year")
SHORTEST_MONTH = 28
