"""Whether a lab's `site` folder may be replaced. This is known before any slow import."""

from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.publishing.manifest import LOG, MANIFEST, is_published


def refuse_foreign_site(lab: Lab) -> None:
    """Publishing replaces the whole folder. Files that Litmus did not write, and git does not keep, would be lost."""
    if any((lab.site / name).exists() for name in (MANIFEST, LOG, ".git")):
        return
    if found := sorted(path.name for path in lab.site.glob("[!.]*") if is_published(path.name)):
        raise BadInput(
            f"publishing replaces this folder, but it is not a Litmus site, and holds {found[0]!r}. Move or delete it.",
            Where(lab.site),
        )
