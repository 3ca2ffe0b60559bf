"""The models and tests of the dbt project, from its manifest, in an order in which they can run."""

from collections.abc import Collection, Iterable
from functools import cache
from graphlib import TopologicalSorter

import msgspec
from msgspec import Struct

from litmus_pipeline.warehouse.marts import manifest_path


class _Config(Struct):
    materialized: str


class _Parents(Struct):
    nodes: list[str] = []


class Node(Struct):
    unique_id: str
    name: str
    resource_type: str
    fqn: list[str]
    config: _Config
    depends_on: _Parents = msgspec.field(default_factory=_Parents)
    compiled_code: str | None = None  # none in a kind from another package, whose SQL may depend on the data

    @property
    def is_test(self) -> bool:
        return self.resource_type == "test"

    @property
    def parents(self) -> list[str]:
        """Without the sources."""
        return [parent for parent in self.depends_on.nodes if parent in nodes()]


class _Manifest(Struct):
    nodes: dict[str, Node]


@cache
def nodes() -> dict[str, Node]:
    return msgspec.json.decode(manifest_path().read_bytes(), type=_Manifest).nodes


def of_kinds(kinds: Iterable[str]) -> list[Node]:
    """The shared models and those of `kinds`, with what they read, and the tests of them all."""
    folders = {"shared", *kinds}
    own = (node for node in nodes().values() if node.fqn[1] == "staging" or node.fqn[2] in folders)
    models = {node.unique_id for node in in_order((node for node in own if not node.is_test), with_parents=True)}
    tests = (node for node in nodes().values() if node.is_test and node.parents and models.issuperset(node.parents))
    return in_order([*(nodes()[model] for model in models), *tests])


def named(names: Collection[str], *, with_parents: bool) -> list[Node]:
    return in_order((node for node in nodes().values() if node.name in names), with_parents=with_parents)


def in_order(chosen: Iterable[Node], *, with_parents: bool = False) -> list[Node]:
    """Each node comes after those that it reads."""
    order = list(TopologicalSorter({key: sorted(node.parents) for key, node in sorted(nodes().items())}).static_order())
    wanted = {node.unique_id for node in chosen}
    for key in reversed(order) if with_parents else ():
        if key in wanted:
            wanted.update(nodes()[key].parents)
    return [nodes()[key] for key in order if key in wanted]
