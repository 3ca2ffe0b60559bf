"""A cluster's PostgreSQL and Redis: where they are, and whether they answer."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

import dagster as dg
import psycopg2
import redis
import yaml

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster.presence import folder_of, is_held, turn
from litmus_pipeline.orchestration.cluster.storage import PooledStorage
from litmus_pipeline.resources.instance import SETTINGS

POSTGRES = "LITMUS_POSTGRES_URL"
REDIS = "LITMUS_REDIS_URL"
CONNECT_S = 10
_FORMS = {
    POSTGRES: (("postgresql",), "postgresql://USER:PASSWORD@HOST:PORT/DATABASE"),
    REDIS: (("redis", "rediss"), "redis://:PASSWORD@HOST:PORT/0"),
}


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

    def home(self, root: Path) -> Path:
        """The folder of the cluster's Dagster instance, made ready for use."""
        # Dagster sends its settings to the workers and shows them in the UI, so they name the variable only.
        os.environ[POSTGRES] = self.postgres
        config = {"postgres_url": {"env": POSTGRES}}
        storage = {"module": PooledStorage.__module__, "class": PooledStorage.__name__, "config": config}
        settings = folder_of(root) / "dagster.yaml"
        if not settings.is_file():
            write_whole(settings, (SETTINGS + yaml.safe_dump({"storage": {"custom": storage}})).encode())
        return settings.parent

    def instance(self, root: Path) -> dg.DagsterInstance:
        home = self.home(root)
        with turn(home / "tables.lock"):  # the first to connect creates the tables
            instance = dg.DagsterInstance.from_config(str(home))
            instance.get_runs_count()
        return instance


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
