"""The lab, its collector and its warehouse as Dagster resources, and what Litmus keeps about each Dagster run."""
