"""What the viewer shows: read from the packs without a browser, or from a page in Chromium."""

import json
from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

from litmus_pipeline.publishing.packs import content_of
from tests.site.reading import resolve

_OF_A_RUN = {"run": "id", "edition": "edition", "cadence": "cadence"}


@lru_cache(maxsize=256)
def _unpacked(data):
    return json.loads(content_of(data))


def pack(site, address):
    return _unpacked((site / urlsplit(address).path.lstrip("/")).read_bytes())


def _cells(column, rows):
    values, *codes = column
    return [values[code] for code in codes[0]] if codes else values * rows if len(values) == 1 else values


def calls_of(site, entry):
    """A run's calls in the viewer's order, each a dict of its columns. A fact's column is `fact.LABEL`."""
    index, folder = pack(site, entry["index"]), entry["page"].rpartition("/")[0]
    columns = {name: _cells(column, index["rows"]) for name, column in index["columns"].items()}
    del columns["withheld"]  # the parts have the reason
    ends = [part["start"] for part in index["parts"][1:]] + [index["rows"]]
    for part, end in zip(index["parts"], ends, strict=False):
        for name, column in (part.get("columns") or pack(site, f"{folder}/{part['file']}")).items():
            columns.setdefault(name, []).extend(_cells(column, end - part["start"]))
    of_run = {name: entry[field] for name, field in _OF_A_RUN.items()} | {"day": entry["day"]}
    calls = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [call | of_run | {"call": call["id"]} for call in calls]


@lru_cache(maxsize=64)
def _calls_on(site, path, stamp):
    html = (site / path).read_text(encoding="utf-8")
    source = json.loads(html.partition('id="viewer-source">')[2].partition("</script>")[0])
    calls = [call for entry in source.get("runs") or pack(site, source["list"]) for call in calls_of(site, entry)]
    groups = {f"question.{column}": dict(by_item) for column, by_item in pack(site, source["about"])["groups"]}
    return [call | {name: by_item.get(call["item"]) for name, by_item in groups.items()} for call in calls]


def leads_to_viewer(page, address):
    """Whether a link on `page` leads to a run's page or to a study's replies."""
    path = resolve(page, address)[0].lstrip("/").split("/")
    return len(path) == 3 and (path[0] == "runs" or (path[0], path[2]) == ("studies", "replies.html"))


def selected(site, page, address):
    """The calls that a link on `page` selects, newest run first. The filter `q` is not applied."""
    path, anchor = resolve(page, address)
    filters = parse_qs(urlsplit(address).query, keep_blank_values=True)
    if anchor.startswith("c-"):
        filters = {"call": [anchor.removeprefix("c-")]}
    filters.pop("q", None)
    (since,), (until,) = filters.pop("since", [""]), filters.pop("until", ["9999"])
    calls = _calls_on(site, path.lstrip("/"), (site / "manifest.json").stat().st_mtime_ns)
    for name, wanted in filters.items():
        calls = [call for call in calls if _passes(call, name, wanted)]
    return [call for call in calls if since <= call["day"] <= until]


def _passes(call, name, wanted):
    if name == "has":
        return all(call.get(column) for column in wanted)
    if name in ("answer", "extracted", "mentions"):
        own = call["answer"].lower().split(" | ") if name == "mentions" else [call[name].lower()]
        return any(each.lower() in own for each in wanted)
    if name in ("withheld", "truncated"):
        return ("yes" if call[name] else "") in wanted
    return call.get(name, "") in wanted


def settled(page):
    """Wait until the viewer, or the search, has shown all that the address asks for."""
    page.locator('#viewer[aria-busy="false"]').wait_for()
    assert page.locator("#viewer [role=alert]").all_text_contents() == []
    return page


def shown_count(page):
    """The number of calls that the viewer says it has found; on the page that compares, of questions."""
    return int(settled(page).locator("#viewer [data-count]").get_attribute("data-count"))


def shown_calls(page):
    """The calls on the page in view, as a locator. Each has its id as `data-call`, and its words in a `blockquote`."""
    return settled(page).locator("#viewer .call:not(.reviews .call)")
