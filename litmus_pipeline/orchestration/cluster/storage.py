"""Dagster's PostgreSQL storage, over one pool for each process. By default it connects anew for every event."""

from functools import cache
from typing import Any

from dagster_postgres import DagsterPostgresStorage
from sqlalchemy import Engine, create_engine


class PooledStorage(DagsterPostgresStorage):
    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "PooledStorage":
        # SQLAlchemy would choose a driver that dagster-postgres does not install.
        url = config_value["postgres_url"].replace("postgresql:", "postgresql+psycopg2:", 1)
        storage = cls(url, should_autocreate_tables=False, inst_data=inst_data)
        for part in (storage._run_storage, storage._event_log_storage, storage._schedule_storage):
            part._engine = _pool(url)
        return storage


@cache
def _pool(url: str) -> Engine:
    DagsterPostgresStorage(url)  # creates the tables
    return create_engine(url, isolation_level="AUTOCOMMIT", pool_pre_ping=True)
