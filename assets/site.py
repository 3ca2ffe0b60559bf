"""The published site."""

from collections import Counter
from collections.abc import Iterable

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.checks import require_checks
from litmus_pipeline.publishing import steps
from litmus_pipeline.publishing.publish import publish_site
from litmus_pipeline.resources.lab import LockedLab
from litmus_pipeline.warehouse import building


def site_asset(marts: Iterable[dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.asset(deps=list(marts), group_name="publish", kinds={"plotly"})
    def site(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> dg.MaterializeResult[None]:
        """Pages, downloads and redacted files. It is built aside, and swapped in only once everything reconciles."""
        # Dagster lets a user materialize this alone, from stale inputs or past a failed check.
        steps.require_redacted(lab.store)
        building.require_built(lab.store)
        require_checks(context, lab)
        lab.require_studies()
        manifest = publish_site(lab.folder, lab.store, afresh=lab.full)
        kinds = Counter(name.rpartition(".")[2] for name in manifest.files)
        return dg.MaterializeResult(
            metadata={
                "folder": dg.MetadataValue.path(lab.folder.site),
                "head": manifest.head,
                "pages": kinds["html"],
                "files": len(manifest.files),
                "preview": metadata.preview({"type": kind, "files": count} for kind, count in kinds.most_common()),
            }
        )

    return site
