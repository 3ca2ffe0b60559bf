"""The lab, its archive, its routes and its warehouse, as Dagster resources."""
