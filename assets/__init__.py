"""The Dagster assets, checks, jobs, schedules and sensors: thin wiring over the core."""
