"""Loading facts into DuckDB, and building the dbt models over them."""
