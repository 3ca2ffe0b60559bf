"""The Dagster assets, checks, jobs, schedules and sensors: thin wiring over the core."""

import warnings

import dagster as dg

# Single-run backfills are marked beta, and Dagster would say so on every command.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
