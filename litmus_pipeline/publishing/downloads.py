"""Each table as files: whole if it is short, else in parts. Only those whose rows have changed are made again."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain

import msgspec
import pyarrow as pa

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.common.memory import release_freed_memory
from litmus_pipeline.publishing import datapackage, periods, table_files
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.types import Json
from litmus_pipeline.warehouse import database
from litmus_pipeline.warehouse.tables import TableSpec

WHOLE_ROWS = 20_000
_BATCH_ROWS = 2048
_LARGE_BYTES = 10_000_000


def write_downloads(published: Published, builds: BuildCache) -> None:
    tables = (_Table(published, builds, study, spec) for study in published.studies for spec in published.tables(study))
    resources = [resource for table in tables for resource in table.write()]
    (builds.site / "data").mkdir(exist_ok=True)
    datapackage.write_json(builds.site / "datapackage.json", datapackage.package(published.profile, resources))


class _Table:
    def __init__(self, published: Published, builds: BuildCache, study: str, spec: TableSpec) -> None:
        self._published, self._builds, self._study, self._spec = published, builds, study, spec
        self._stem = f"data/{study}/{spec.name}"
        no_rows = published.warehouse.sql(spec.select("false"), params=[study]).to_arrow_table()
        self._schema = table_files.plain_types(no_rows.schema)
        self._column = periods.column_of(self._schema)
        self._periods = periods.periods_of(published, study, spec, self._column)
        self._made_from = fingerprint([spec.select(), str(self._schema)])

    def write(self) -> list[Json]:
        """Returns the table's resources for the data package."""
        study, spec, schema = self._study, self._spec, datapackage.schema_of(self._spec, self._schema)
        if self._is_short() and (files := self._whole()):
            self._published.files[study, spec.name] = files
            return [datapackage.whole_resource(study, spec, schema, files)]
        parts = [part for span in periods.spans(self._periods, self._column) for part in self._parts(span)]
        self._published.files[study, spec.name] = list(chain.from_iterable(parts))
        datapackage.write_json(self._builds.site / (schema_file := f"{self._stem}/schema.json"), schema)
        return [datapackage.part_resource(study, spec, schema_file, part) for part in parts]

    def _is_short(self) -> bool:
        if sum(period.rows for period in self._periods) <= WHOLE_ROWS:
            return True
        query = f'select count(*) from (select 1 from "{self._spec.model}" where study = ? limit {WHOLE_ROWS + 1})'
        return bool(self._published.warehouse.execute(query, [self._study]).fetchall()[0][0] <= WHOLE_ROWS)

    def _whole(self) -> list[str]:
        """The table's files, or none if its text is too long for one CSV file."""
        key = fingerprint([self._made_from, [period.key for period in self._periods]])
        if note := self._builds.reuse(self._stem, key):
            return msgspec.json.decode(note, type=list[str])
        with closing(self._pieces("true")) as pieces:
            rows, is_all = next(pieces), next(pieces, None) is None
        warehouse, site = self._published.warehouse, self._builds.site
        files = table_files.write_whole_table(warehouse, rows, site, self._stem) if is_all else []
        self._builds.remember(self._stem, key, files, files)
        return files

    def _parts(self, span: periods.Span) -> list[list[str]]:
        """The files of each part that the span takes."""
        group, key = f"{self._stem}/{span.name}", fingerprint([self._made_from, span])
        if note := self._builds.reuse(group, key):
            return msgspec.json.decode(note, type=list[list[str]])
        warehouse, site, parts = self._published.warehouse, self._builds.site, list[list[str]]()
        for rows in self._pieces(span.condition):
            parts.append(table_files.write_part(warehouse, rows, site, self._stem, f"{span.name}.{len(parts) + 1:03}"))
            if rows.nbytes > _LARGE_BYTES:
                release_freed_memory()
        self._builds.remember(group, key, chain.from_iterable(parts), parts)
        return parts

    def _pieces(self, condition: str) -> Generator[pa.Table, None, None]:
        with self._published.warehouse.cursor() as reader:
            rows = database.reading(reader).sql(self._spec.select(condition), params=[self._study])
            yield from table_files.pieces_of(rows.to_arrow_reader(_BATCH_ROWS))
