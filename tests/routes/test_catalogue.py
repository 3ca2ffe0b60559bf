"""`litmus models`, and the price lists that it keeps."""

import pytest

from litmus_pipeline.config.models import Price
from litmus_pipeline.routes.prices import PriceList
from litmus_pipeline.studies.loading import open_settings
from tests.support.labs import litmus, make_lab
from tests.support.provider import Response

CATALOGUE = [
    {
        "id": "acme/swift-2",
        "name": "Acme: Swift [bold]2\x1b[2J",
        "context_length": 128000,
        "pricing": {"prompt": "0.00000015", "completion": "0.0000006", "input_cache_read": "0.000000075"},
    },
    {"id": "acme/swift-2:free", "name": "Acme: Swift 2", "pricing": {"prompt": "0", "completion": "0"}},
    {"id": "openrouter/auto", "name": "Auto Router", "pricing": {"prompt": "-1", "completion": "-1"}},
    {"id": "odd/one", "pricing": {"prompt": "sNaN", "completion": "1e999999999"}},
    {"id": 7},
]


@pytest.fixture
def root(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "test-key-0123456789abcdef")
    provider.respond = lambda request: Response(200, {"data": CATALOGUE})
    routes = {"main": {"api": "openrouter", "base_url": provider.url, "key_env": "OPENROUTER_API_KEY"}}
    models = {
        "swift": {"route": "main", "id": "acme/swift-2"},
        "own": {"route": "main", "id": "acme/swift-2", "price": {"input": 1, "output": 2}},
        "auto": {"route": "main", "id": "openrouter/auto"},
        "typo": {"route": "main", "id": "acme/swift2"},
    }
    return make_lab(tmp_path, {"routes": routes, "models": models}, {})


def rows(result):
    return [line.split()[:4] for line in result.stdout.splitlines()[1:]]


def test_prices_are_listed_per_million_tokens_and_no_key_is_sent(root, provider):
    result = litmus(root, "models")
    assert rows(result) == [
        ["acme/swift-2", "0.15", "0.60", "128,000"],
        ["acme/swift-2:free", "0.00", "0.00", "–"],
        ["odd/one", "–", "–", "–"],
        ["openrouter/auto", "–", "–", "–"],
    ]
    assert "[bold]2" in result.stdout
    assert "\x1b" not in result.stdout
    assert [(path, headers["authorization"]) for path, headers in provider.seen] == [("/v1/models", None)]


def test_a_search_needs_every_word_in_the_id_or_the_name(root):
    assert [row[0] for row in rows(litmus(root, "models", "ACME:", "free"))] == ["acme/swift-2:free"]
    assert "0 of 4 models" in litmus(root, "models", "nothing").output


def test_the_newest_kept_list_prices_the_labs_models(root):
    old = '{"day": "2020-01-01", "models": [{"id": "acme/swift-2", "input": 9, "output": 9}]}'
    (root / "prices").mkdir()
    (root / "prices" / "openrouter-2020-01-01.json").write_text(old)
    assert "'acme/swift2' is not in this list. Did you mean 'acme/swift-2'?" in litmus(root, "models").output
    assert len(list((root / "prices").iterdir())) == 2
    assert list(map(PriceList(root, open_settings(root).settings).price, ["swift", "own", "auto"])) == [
        Price(input=0.15, output=0.6, cached_input=0.075),
        Price(input=1, output=2),
        None,
    ]


@pytest.mark.parametrize("response", [None, Response(503, b"<html>"), Response(200, {"data": []})])
def test_an_outage_falls_back_on_the_kept_list(root, provider, response):
    working, provider.respond = provider.respond, lambda request: response
    failing, result = provider.respond, litmus(root, "models")
    assert (result.exit_code, "no price list yet" in result.output) == (1, True)
    provider.respond = working
    listed = rows(litmus(root, "models"))
    provider.respond = failing
    result = litmus(root, "models")
    assert (result.exit_code, rows(result)) == (0, listed)
    assert provider.url in result.stderr


def test_offline_fetches_nothing_and_a_damaged_list_is_named(root, provider):
    listed = rows(litmus(root, "models"))
    assert rows(litmus(root, "models", "--offline")) == listed
    assert len(provider.requests) == 1
    next((root / "prices").iterdir()).write_text("{")
    result = litmus(root, "models", "--offline")
    assert (result.exit_code, "this price list is damaged" in result.output) == (2, True)
