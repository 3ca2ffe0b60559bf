"""Where things are, from the site's root."""

import re
from functools import lru_cache
from urllib.parse import quote

from litmus_pipeline.common.files import sha256

FRONT = "/index.html"
MODELS = "/models.html"
METHOD = "/method.html"
DATA = "/data.html"
FINDINGS = "/findings.html"
SEARCH = "/search.html"
SUBMIT = "/submit.html"
NOT_FOUND = "/404.html"
FEED = "/feed.xml"

_PLAIN = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_LONGEST = 60


@lru_cache(maxsize=65_536)
def slug(name: str) -> str:
    """A file name or anchor that no other name shares, even on a disk that ignores case.

    A plain name is its own slug. Any other ends in `--` and a fingerprint, which a plain name never does.
    """
    if len(name) <= _LONGEST and _PLAIN.fullmatch(name):
        return name
    words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40].rstrip("-")
    return f"{words or 'x'}--{sha256(name.encode())[:10]}"


def study(name: str, *page: str) -> str:
    """A study's index, or with more names a page below it: `study("daily", "matches", "7")`."""
    return f"/studies/{slug(name)}/{'/'.join(map(slug, page)) or 'index'}.html"


def item(study_name: str, item_id: str) -> str:
    return study(study_name, "items", item_id)


def model(name: str) -> str:
    return f"/models/{slug(name)}.html"


def run(run_id: str) -> str:
    return f"/runs/{slug(run_id)}/index.html"


def replies(study_name: str) -> str:
    return study(study_name, "replies")


def compare(study_name: str) -> str:
    return study(study_name, "compare")


def method(study_name: str) -> str:
    return f"{METHOD}#study-{slug(study_name)}"


def data(study_name: str) -> str:
    """The page that describes a study's tables; each table's name is an anchor there."""
    return study(study_name, "data")


def file(path: str) -> str:
    """A download, from its path in the site's folder."""
    return "/" + quote(path.lstrip("/"))


def raw(path: str) -> str:
    """A file that the lab log names. Plans and records are published compressed."""
    return file(f"raw/{path}.gz" if path.startswith("runs/") else f"raw/{path}")


def numbered(path: str, number: int) -> str:
    """A later page of a long list. No slug holds a dot, so this is no other page's path."""
    return path if number == 1 else f"{path.removesuffix('.html')}.{number}.html"


def relative(html: str, path: str) -> str:
    """Make a page's links work from any folder. Escaped text holds no bare quote, so only real attributes match."""
    up = "../" * (path.count("/") - 1)
    if path.startswith("/studies/"):  # most of its links stay within the study
        folder = path.split("/")[2]
        html = html.replace(f' href="/studies/{folder}/', ' href="' + up.removeprefix("../../"))
    return html.replace(' href="/', f' href="{up}').replace(' src="/', f' src="{up}')
