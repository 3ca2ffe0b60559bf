"""What a release has beside a site's files: a README, the licence, CITATION.cff and Croissant metadata."""

import posixpath
import re
from datetime import date
from pathlib import Path
from urllib.parse import unquote

import pyarrow.parquet as pq
import yaml

from litmus_pipeline.kinds.pagekit import StudyView, links
from litmus_pipeline.publishing.datapackage import schema_of, write_json
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.types import Json
from litmus_pipeline.warehouse.tables import TableSpec

_NO_LICENCE = "The lab has named no licence. It keeps all rights, so ask it before reuse beyond what the law allows."
_DATA_TYPES = {
    "integer": "sc:Integer",
    "number": "sc:Float",
    "boolean": "sc:Boolean",
    "date": "sc:Date",
    "datetime": "sc:Date",
    "string": "sc:Text",
}
_CROISSANT_TERMS = (
    "citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset jsonPath key md5 "
    "parentField path recordSet references regex repeated replace samplingRate separator source subField transform "
    "equivalentProperty"
)
_CONTEXT: Json = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS.split()},
}
# A link to a path, as Markdown is rendered: it has no attribute but a title.
_WRITTEN_LINK = re.compile(r'<a href="([^"#?:]+)(?:[#?][^"]*)?"(?: title="[^"]*")?>')


def write_release_files(published: Published, study: str, site: Path) -> None:
    """The downloads and pages must be written first. `verify` makes these files again, as it does those."""
    release = _Release(published, study, site)
    citation = yaml.safe_dump(release.citation_file(), allow_unicode=True, sort_keys=False, width=1000)
    for name, text in {"README.md": release.readme(), "LICENSE": release.licence(), "CITATION.cff": citation}.items():
        (site / name).write_text(text, encoding="utf-8")
    write_json(site / "croissant.json", release.croissant())
    _unlink_what_is_left_out(site, published.archive.root)


class _Release:
    def __init__(self, published: Published, study: str, site: Path) -> None:
        self._published, self._study, self._site, self._lab = published, study, site, published.profile
        view, log = StudyView(published, published.studies[study]), published.archive.log
        self._title = view.title + " (simulated)" * bool(view.simulated)
        self._head, self._version = log.head, f"{len(log.entries)}.0.0"
        self._day: date = log.days()[-1]
        self._url = self._lab.url and self._lab.url.rstrip("/") + links.study(study)
        made = f"A {view.study.kind} study of language models, with every raw reply and the tables made from them."
        simulated = view.simulated and f"These models' replies are simulated: {', '.join(sorted(view.simulated))}."
        self._description = " ".join(part for part in (view.study.about.strip(), made, simulated) if part)
        self._citation = f"{self._lab.title}, “{self._title}”, {self._day}. Head of the log: {self._head}."

    def readme(self) -> str:
        return f"""# {self._title}

{self._description}

Open `index.html` to read the results. To check every number against the raw files, run `litmus verify` on this folder
or on its zip.

| Path | Holds |
|---|---|
| `data/` | The tables, which `datapackage.json` and `croissant.json` describe |
| `raw/` | The lab's log, and this study's configurations, plans and calls |
| `manifest.json` | The fingerprint of every other file |
| `LICENSE`, `CITATION.cff` | The terms of reuse, and the citation |

Cite as: {self._citation}
"""

    def licence(self) -> str:
        terms = _NO_LICENCE
        if licence := self._lab.licence:
            terms = f"The data and charts may be reused under {licence.name}."
            terms += f"\nIts terms: {licence.url}" * bool(licence.url)
        scripts = "The third-party scripts in static/ keep their own licences."
        return f"{self._citation}\n\n{terms}\n\n{self._lab.disclaimer}\n{scripts}\n"

    def citation_file(self) -> Json:
        fields = {
            "cff-version": "1.2.0",
            "message": "If you use this study, please cite it as below.",
            "type": "dataset",
            "title": self._title,
            "abstract": self._description,
            "authors": [{"name": self._lab.title}],
            "version": self._version,
            "date-released": self._day.isoformat(),
            "identifiers": [{"type": "other", "value": self._head, "description": "The head of the lab's log"}],
            "url": self._url,
            "license-url": self._lab.licence and self._lab.licence.url,
        }
        return {name: value for name, value in fields.items() if value}

    def croissant(self) -> Json:
        tables, licence = self._published.tables(self._study), self._lab.licence
        fields = {
            "@context": _CONTEXT,
            "@type": "sc:Dataset",
            "conformsTo": "http://mlcommons.org/croissant/1.0",
            "name": self._title,
            "description": self._description,
            "creator": {"@type": "sc:Organization", "name": self._lab.title},
            "version": self._version,
            "datePublished": self._day.isoformat(),
            "citeAs": self._citation,
            "license": (licence.url or licence.name) if licence else _NO_LICENCE,
            "url": self._url,
            "distribution": [self._file_set(table) for table in tables],
            "recordSet": [self._record_set(table) for table in tables],
        }
        return {name: value for name, value in fields.items() if value}

    def _parquet_files(self, table: TableSpec) -> list[str]:
        return [name for name in self._published.downloads(self._study, table.name) if name.endswith(".parquet")]

    def _file_set(self, table: TableSpec) -> Json:
        """A set even for one file: a single file needs a fingerprint, which differs between versions of DuckDB."""
        first, *others = self._parquet_files(table)
        return {
            "@type": "cr:FileSet",
            "@id": f"{table.name}-files",
            "name": f"{table.name}-files",
            "encodingFormat": "application/x-parquet",
            "includes": f"{posixpath.dirname(first)}/*.parquet" if others else first,
        }

    def _record_set(self, table: TableSpec) -> Json:
        columns = schema_of(table, pq.read_schema(self._site / self._parquet_files(table)[0]))["fields"]
        fields = [
            {
                "@type": "cr:Field",
                "@id": f"{table.name}/{column['name']}",
                "name": column["name"],
                "description": column["description"],
                "dataType": _DATA_TYPES[column["type"]],
                "source": {"fileSet": {"@id": f"{table.name}-files"}, "extract": {"column": column["name"]}},
            }
            for column in columns
        ]
        named = {"@type": "cr:RecordSet", "@id": table.name, "name": table.name}
        return named | {"description": table.description, "field": fields}


def _unlink_what_is_left_out(site: Path, raw: Path) -> None:
    """The lab's own texts may link to its articles, files or other studies. Such a link becomes plain words."""
    held = {*site.rglob("*"), *(site / "raw" / file.relative_to(raw) for file in raw.rglob("*"))}
    for page in set(site.rglob("*.html")) - {site / links.NOT_FOUND.lstrip("/")}:
        html = page.read_bytes().decode()
        paths = {found[1] for found in _WRITTEN_LINK.finditer(html)}
        if dead := {path for path in paths if Path(posixpath.normpath(page.parent / unquote(path))) not in held}:
            page.write_bytes(_without_links(html, dead).encode())


def _without_links(html: str, paths: set[str]) -> str:
    return _WRITTEN_LINK.sub(lambda found: "<a>" if found[1] in paths else found[0], html)
