"""Pages that a forked helper shares in writing."""

import os

import pytest
from jinja2 import DictLoader, Environment

from litmus_pipeline.kinds.pagekit import Page
from litmus_pipeline.publishing.environment import QuoteLimit, Writer
from litmus_pipeline.publishing.two_cores import LEAST_PAGES, pages_written
from tests.executor.world import until

COUNT = 2 * LEAST_PAGES


def written(folder, word, meanwhile=lambda: None):
    env = Environment(loader=DictLoader({"page": "{{ number }} {{ word(number) }}"}))
    env.globals["quote_limit"] = QuoteLimit()
    pages = (Page(f"/{number}.html", "page", "", {"number": number, "word": word}) for number in range(COUNT))
    with pages_written(Writer(env, folder), pages, lambda: None):
        meanwhile()
    return [(folder / f"{number}.html").read_text() for number in range(COUNT)]


def test_the_helper_writes_pages_while_other_work_goes_on(tmp_path):
    pages = written(tmp_path, lambda number: os.getpid(), lambda: until((tmp_path / "5.html").exists))
    assert [page.split()[0] for page in pages] == [str(number) for number in range(COUNT)]
    assert pages[0].split()[1] == str(os.getpid()) != pages[1].split()[1]


def test_the_pages_of_a_helper_that_fails_are_written_all_the_same(tmp_path):
    parent = os.getpid()
    assert written(tmp_path, lambda number: 1 // (os.getpid() == parent)) == [f"{number} 1" for number in range(COUNT)]


def test_a_page_that_cannot_be_made_raises_its_own_error(tmp_path):
    with pytest.raises(ZeroDivisionError):
        written(tmp_path, lambda number: 1 // (number - 7))
