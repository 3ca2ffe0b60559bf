"""Running Dagster: jobs from the command line, the UI's processes, and Celery workers."""
