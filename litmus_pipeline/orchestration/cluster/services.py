"""A cluster's PostgreSQL and Redis: where they are, whether they answer, and which workers are on them."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urlsplit

import psycopg2
import redis
import yaml
from celery import Celery

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster import folder_of
from litmus_pipeline.orchestration.cluster.lease import is_held, waiting_for
from litmus_pipeline.resources.instance import SETTINGS, open_instance

if TYPE_CHECKING:
    from dagster import DagsterInstance

POSTGRES = "LITMUS_POSTGRES_URL"
REDIS = "LITMUS_REDIS_URL"
# Dagster stores its settings and shows them in the UI, so they name these variables, which Litmus sets.
BROKER = "LITMUS_DAGSTER_BROKER"
_DATABASE = "LITMUS_DAGSTER_DATABASE"
_FORMER_STORAGE = "PooledStorage"  # version 0.1.0 named a class of its own, over the same tables
ASK = "litmus.ask"  # the Celery task
IDENTIFY = "litmus_worker"  # the remote control command
CONNECT_S = 10
_FORMS = {
    POSTGRES: (("postgresql",), "postgresql://USER:PASSWORD@HOST:PORT/DATABASE"),
    REDIS: (("redis", "rediss"), "redis://:PASSWORD@HOST:PORT/0"),
}


class Worker(NamedTuple):
    name: str  # also its queue
    host: str
    pid: int
    version: str
    root: str  # the lab that it serves


@dataclass(frozen=True)
class Services:
    postgres: str = field(repr=False)
    redis: str = field(repr=False)

    def fault(self) -> str:
        """Why one of them cannot be used, if so."""
        try:
            psycopg2.connect(self.postgres, connect_timeout=CONNECT_S).close()
        except psycopg2.Error as error:
            return _unusable("PostgreSQL", POSTGRES, self.postgres, error)
        try:
            with redis.Redis.from_url(self.redis, socket_timeout=CONNECT_S, retry=None) as client:
                client.ping()
        except (redis.RedisError, TypeError, ValueError) as error:
            return _unusable("Redis", REDIS, self.redis, error)
        return ""

    def celery(self) -> Celery:
        return Celery(broker=self.redis, backend=self.redis, set_as_current=False)

    def home(self, root: Path) -> Path:
        """The folder of the cluster's Dagster instance, made ready for use."""
        # SQLAlchemy would choose a driver that dagster-postgres does not install.
        os.environ[_DATABASE] = self.postgres.replace("postgresql:", "postgresql+psycopg2:", 1)
        os.environ[BROKER] = self.redis
        path = folder_of(root) / "dagster.yaml"
        settings = yaml.safe_load(path.read_bytes() if path.is_file() else SETTINGS) or {}
        if not path.is_file() or settings.get("storage", {}).get("custom", {}).get("class") == _FORMER_STORAGE:
            storage = {"postgres": {"postgres_url": {"env": _DATABASE}}}
            write_whole(path, yaml.safe_dump(settings | {"storage": storage}).encode())
        return path.parent

    def instance(self, root: Path) -> "DagsterInstance":
        with waiting_for((home := self.home(root)) / "tables.lock"):  # the first to connect creates the tables
            instance = open_instance(home)
            instance.get_run_records(limit=1)
        return instance


def workers(app: Celery, root: Path, wait_s: float = 1) -> list[Worker]:
    """The lab's workers that answer in time."""
    replies = app.control.broadcast(IDENTIFY, reply=True, timeout=wait_s)
    # Another program's worker answers that it has no such command.
    found = (Worker(*answer) for reply in replies for answer in reply.values() if isinstance(answer, list))
    return sorted(worker for worker in found if worker.root == str(root))


def is_configured(lab: Lab) -> bool:
    return is_held(local_link(lab.root)) or bool(lab.secret(REDIS))


def local_link(root: Path) -> Path:
    """While `litmus cluster up` runs, this holds the path of the private file with its two addresses."""
    return folder_of(root) / "local.alive"


def services_of(lab: Lab) -> Services:
    """Those of `litmus cluster up` while it runs, or else the lab's own. There is no default address."""
    if is_held(link := local_link(lab.root)):
        try:
            services = Services(*Path(link.read_text()).read_text().split())
        except OSError:
            raise BadInput(
                "`litmus cluster up` is running for this lab, but as another user or on another machine. "
                "Run this command as that user on that machine, or stop it."
            ) from None
    else:
        services = Services(_address(lab, POSTGRES), _address(lab, REDIS))
    if fault := services.fault():
        raise BadInput(fault)
    # Celery prefers these, set for some other program, to the address that it is given.
    for variable in [variable for variable in os.environ if variable.startswith("CELERY_")]:
        del os.environ[variable]
    return services


def _address(lab: Lab, variable: str) -> str:
    """No message repeats the address, which holds a password."""
    if not (url := lab.secret(variable)):
        raise BadInput(
            f"this lab has no cluster: {variable} is not set. Start one on this machine with `litmus cluster up`, "
            f"or set {POSTGRES} and {REDIS} in the environment or the lab's .env."
        )
    url = f"postgresql:{url.removeprefix('postgres:')}" if url.startswith("postgres:") else url
    schemes, form = _FORMS[variable]
    try:
        parts = urlsplit(url)
        sound = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise BadInput(f"{variable} is not an address. Write it as {form}, with the password percent-encoded.")
    return url


def _unusable(name: str, variable: str, url: str, error: Exception) -> str:
    cause = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
    if password := urlsplit(url).password:
        cause = cause.replace(password, "***").replace(unquote(password), "***")
    return f"cannot use {name} ({cause}). Start it, or correct {variable}."
