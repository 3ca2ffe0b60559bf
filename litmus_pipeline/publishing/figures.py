"""A chart of a lab's site as a Plotly figure."""

import tempfile
from pathlib import Path

import duckdb
import plotly.graph_objects as go

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.pagekit import StudyView
from litmus_pipeline.kinds.pagekit.catalogue import chart_ids, find_chart
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.publishing.manifest import site_in
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.warehouse import database


def published_figure(root: Path, study: str, name: str) -> go.Figure:
    """Drawn from the site's own log and the warehouse of the same build, so what came since changes nothing."""
    site, finished = site_in(root), root / "data" / "warehouse.duckdb"
    archive = Archive.of_site(site)
    if study not in (studies := logged_studies(archive)):
        raise BadInput(f"no study {study!r} is published. {choices(study, studies)}", Where(site))
    with duckdb.connect(config=database.CONFIG) as connection, tempfile.TemporaryDirectory() as cache:
        # Attached, since `connect` would share a user's open connection to the file that the last build replaced.
        path = str(finished).replace("'", "''")
        try:
            connection.execute(f"attach '{path}' as warehouse (read_only); use warehouse; set TimeZone = 'UTC'")
        except duckdb.Error as error:
            fix = "Close any program that has it open, and run `litmus publish`."
            raise BadInput(f"this file cannot be read ({error}). {fix}", Where(finished)) from None
        view = StudyView(Published(RunStore(archive, Path(cache), studies), connection), studies[study])
        if (chart := find_chart(view, name)) is None:
            known = ", ".join(chart_ids(view)) or "none yet"
            raise BadInput(f"study {study!r} has no chart {name!r}. Its charts are: {known}.")
        return chart.figure()
