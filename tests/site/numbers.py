"""The numbers on a site's pages, against the calls to which they lead."""

import re
from collections import defaultdict
from urllib.parse import urlsplit

from tests.site.reading import resolve
from tests.site.viewer import leads_to_viewer, selected, settled

_COUNT = re.compile(r"([\d,]+)(?: (?:of|in) ([\d,]+)(?: \(\d+%\).*| scored)?| [a-z ]+)?")
# These shares count the fields of votes, and lead to the replies or votes that hold them.
_OF_FIELDS = re.compile(
    r"fact\.Status=scored$|role=judge(&edition=\d+)?(&fact\.Own\+reply=yes)?&fact\.Panel=[^&]+&fact"
)
_FOLLOW = """async (queries) => {
    const [viewer, counts] = [document.getElementById("viewer"), []];
    viewer.style.display = "none";  // laying the replies out would take most of the time
    for (const query of queries) {
        history.replaceState(null, "", `?${query}`);
        dispatchEvent(new PopStateEvent("popstate"));
        while (viewer.ariaBusy === "true") await new Promise((done) => setTimeout(done));
        counts.push(Number(viewer.querySelector("[data-count]").dataset.count));
    }
    return counts;
}"""


def count_in(text, address):
    """The number of calls that a link's text promises: its count, or for a count of none its total."""
    text = re.sub(r"^\d+% \(unweighted (.*)\)", r"\1 (0%)", text.strip())
    if not (found := _COUNT.fullmatch(text)) or ("%" in text and _OF_FIELDS.search(address)):
        return None
    count, total = (int(each.replace(",", "")) if each else None for each in found.groups())
    is_score = total is None and "fact.Status=" in address
    return None if is_score else count or total


def counted_links(pages):
    """Each page's links to the viewer whose text is a count: the page, the address, the text and that count."""
    return [
        (name, address, text, count)
        for name, page in pages.items()
        for address, text in page.links
        if leads_to_viewer(name, address) and (count := count_in(text, address)) is not None
    ]


def wrong_counts(site, pages):
    found = ((*link, len(selected(site, *link[:2]))) for link in counted_links(pages))
    return [link for link in found if link[3] != link[4]]


def counts_in_browser(page, base, pages):
    """The counted links for which the viewer finds another number. It draws each without loading its page again."""
    promised = defaultdict(set)
    for name, address, _, count in counted_links(pages):
        promised[resolve(name, address)[0]].add((urlsplit(address).query, count))
    wrong = []
    for path, own in promised.items():
        page.goto(f"{base}/{path}")
        found = settled(page).evaluate(_FOLLOW, [query for query, _ in sorted(own)])
        wrong += [(path, *link, count) for link, count in zip(sorted(own), found, strict=True) if count != link[1]]
    return wrong


def empty_links(site, pages):
    """Links that promise particular replies, and select none."""
    links = {(name, address) for name, page in pages.items() for address, _ in page.links}
    promising = [link for link in sorted(links) if leads_to_viewer(*link) and re.search("#c-|model=", link[1])]
    return [link for link in promising if not selected(site, *link)]
