"""Which dbt models are published, under what names and with what columns."""

from functools import cache
from typing import NamedTuple

from litmus_pipeline.kinds import kind_named
from litmus_pipeline.warehouse.marts import manifest

SHARED = "shared"


class TableSpec(NamedTuple):
    name: str  # as published
    description: str
    columns: dict[str, str]  # in order, each with its description
    model: str
    order: list[str]  # SQL terms that put the rows in their one published order

    def select(self, condition: str = "true") -> str:
        """The table's query; its one parameter is the study."""
        columns = ", ".join(f'"{column}"' for column in self.columns)
        return f'select {columns} from "{self.model}" where study = ? and {condition} order by {", ".join(self.order)}'


@cache
def published_tables(kind: str, costs: bool) -> dict[str, TableSpec]:
    """The kind's own tables, then the shared ones."""
    nodes = manifest()["nodes"]
    grains = {
        node["attached_node"]: node["test_metadata"]["kwargs"]["columns"]
        for node in nodes.values()
        if node.get("test_metadata", {}).get("name") == "grain"
    }
    tables = {}
    for folder, prefix in ((kind, f"{kind}_"), (SHARED, "")):
        for unique_id, node in sorted(nodes.items()):
            if node["resource_type"] != "model" or node["fqn"][1:3] != ["marts", folder]:
                continue
            meta = node["config"]["meta"]
            if not node["name"].startswith(prefix) or (meta.get("costs") and not costs):
                continue
            if meta.get("editions") and kind_named(kind).recurs:  # such a kind has days, and no editions
                continue
            columns = {
                name: column["description"].strip()
                for name, column in node["columns"].items()
                if name != "study" and (costs or not ("usd" in name or name == "cost_basis"))
            }
            order = meta.get("order", [])
            order = [*([order] if isinstance(order, str) else order), *(f'"{name}"' for name in grains[unique_id])]
            name = node["name"].removeprefix(prefix)
            tables[name] = TableSpec(name, node["description"].strip(), columns, node["name"], order)
    return tables
