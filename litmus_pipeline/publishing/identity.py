"""What the frame of every page shows of the lab, worked out once for a site."""

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds.pagekit.text import clip, markdown, opening
from litmus_pipeline.publishing import look

_WHAT_A_LAB_DOES = (
    "We put the same questions to many language models, keep every reply, "
    "and publish numbers that anyone can recompute."
)


class Identity:
    def __init__(self, profile: Profile) -> None:
        self._url = profile.url
        self.opening = opening(profile.about) or opening(_WHAT_A_LAB_DOES)
        self.description = clip(self.opening.striptags(), 200)
        self.disclaimer = markdown(profile.disclaimer)
        self.shades = look.shades(profile.accent) if profile.accent else None
        self.card = f"/{profile.social_card}" if profile.social_card else look.CARD

    def address(self, path: str, page: str) -> str:
        """Absolute if the lab gives its address, and otherwise relative to the page."""
        return self._url.rstrip("/") + str(path) if self._url else "../" * (page.count("/") - 1) + str(path)[1:]
