"""Who served a model's calls: each host's results, and whether the hosts or the version changed with a finding."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from litmus_pipeline.kinds.host_mix import mix_changed, share_gaps
from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.statistics.estimates import Design, estimate

Side = tuple[str, str, Collection[int]]  # a model, its route, and some editions
_SUBJECT = ["edition", "model", "route", "condition", "turn"]
_SERVED = """
    select model, route, edition, served_model, host, count(*)
    from facts.calls inner join facts.runs using (study, run)
    where study = ? and role = 'answer' and outcome = 'reply' and dropped_reason is null and not replaced
    group by all
"""


class ServingChange(NamedTuple):
    version_changed: bool | None  # None where a side does not say
    hosts_changed: bool | None
    of_version: str
    of_hosts: str

    @property
    def words(self) -> str:
        return f"{self.of_version} {self.of_hosts}".strip()


class ServedVersions:
    """The served versions and the hosts of a study's replies."""

    def __init__(self, study: str, warehouse: DuckDBPyConnection) -> None:
        self._versions = defaultdict[tuple[str, str, int], Counter[str]](Counter)
        self._hosts = defaultdict[tuple[str, str, int], Counter[str]](Counter)
        for model, route, edition, version, host, replies in warehouse.execute(_SERVED, [study]).fetchall():
            for counts, name in ((self._versions, version), (self._hosts, host)):
                if name:
                    counts[model, route, edition][name] += replies
        self.has_several_hosts = any(len(hosts) > 1 for hosts in self._hosts.values())

    def compare(self, before: Side, after: Side) -> ServingChange:
        (old_versions, new_versions), (old, new) = (
            [sum((counts[model, route, each] for each in own), Counter[str]()) for model, route, own in (before, after)]
            for counts in (self._versions, self._hosts)
        )
        version_changed, hosts_changed, of_version, of_hosts = None, None, "", ""
        if old_versions and new_versions:
            unseen = sorted(new_versions.keys() - old_versions.keys())
            version_changed = bool(unseen)
            of_version = f"The served version {f'changed to {formats.listed(unseen)}' if unseen else 'did not change'}."
        if old and new:
            gaps = share_gaps(old, new)
            hosts_changed, host = mix_changed(old, new), max(gaps, key=gaps.__getitem__)
            then, now = (formats.share(side[host], side.total()) for side in (old, new))
            moved = f"changed too: {host} served {then} of the replies before, and {now} after"
            of_hosts = f"The mix of hosts {moved if hosts_changed else 'stayed much the same'}."
        return ServingChange(version_changed, hosts_changed, of_version, of_hosts)


def by_host(questions: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The main measure's estimates and comparisons by host, in the latest edition of each model that had several there.

    Each model is estimated as a board of its own, on which its hosts stand as models would.
    """
    latest = questions.sort_values(["edition", "last_day", "first_day"], kind="stable")
    versions = ["edition", "model", "route", "model_id", "served_model", "settings"]
    questions = questions.merge(latest[versions].drop_duplicates(["model", "route"], keep="last"))
    questions = questions[questions.groupby(_SUBJECT)["host"].transform("nunique") > 1]
    if questions.empty or design.measures[0].fixed_questions:  # an index needs all of its questions
        return pd.DataFrame(), pd.DataFrame()
    questions = questions.assign(subject=questions.groupby(_SUBJECT).ngroup())
    subjects = questions[["subject", *_SUBJECT]].drop_duplicates()
    hosts = questions.assign(model=questions["host"], edition=1, turn=1, condition=questions["subject"])
    hosts = hosts.assign(route="", model_id="", served_model="", settings="")
    measure = design.measures[0]._replace(ranked=False, tied_within=None)
    current = {(host, "") for host in hosts["host"]}
    estimates, pairs = estimate(hosts, Design([measure], current, splits=design.splits))

    def named(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.rename(columns={"model": "host", "other_model": "other_host", "condition": "subject"})
        return rows.drop(columns=["edition", "route", "turn"]).merge(subjects) if len(rows) else rows

    return named(estimates), named(pairs[pairs["between"] == "models"])
