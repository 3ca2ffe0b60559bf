"""Pictures and search that are refused before any call, and pictures that go out unchanged."""

import base64
import io
import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import BadInput
from litmus_pipeline.gate.commands import withhold
from litmus_pipeline.gate.configs import copy_configs
from litmus_pipeline.operations import backups
from litmus_pipeline.record.events import Sealed
from litmus_pipeline.routes import catalogue
from litmus_pipeline.studies.amendments import record
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab, open_settings
from tests.media.world import CAMERA, RUBRIC, picture
from tests.support.labs import litmus, make_lab
from tests.support.provider import Provider, Response


def lab_with(root, cell="a.png", data=None, route=None, model=None, **study):
    settings = {
        "routes": {"r": route or {"api": "simulated"}},
        "models": {name: {"route": "r", "maker": name, **(model or {})} for name in "mnjkl"},
    }
    study = {"kind": "counts", "models": ["m"], "questions": "q.csv", "repeats": 1, "draft": False} | study
    study = {name: value for name, value in study.items() if value is not None}
    make_lab(root, settings, {"s": study}, {"studies/s/q.csv": f"id,text,image\nplain,Why?,\nq,What is it?,{cell}\n"})
    (root / "studies" / "s" / "a.png").write_bytes(picture() if data is None else data)
    return root


def saved(image, form="png", **options):
    image.save(data := io.BytesIO(), form, **options)
    return data.getvalue()


@pytest.mark.parametrize(
    ("cell", "data", "cause"),
    [
        ("b.png", None, "there is no picture 'b.png'"),
        ("../../../a.png", None, "outside the lab's folder"),
        ("link.png", None, "outside the lab's folder"),
        ("a.png", lambda: b"", "damaged, or is not"),
        ("a.png", lambda: picture()[:2000], "damaged, or is not"),
        ("a.png", lambda: picture(form="jpeg")[:-300], "damaged, or is not"),
        ("a.png", lambda: saved(Image.new("L", (9, 9)), "gif"), "not a PNG, JPEG or WebP"),
        ("a.png", lambda: saved(Image.new("1", (8001, 1))), "over 8,000 pixels"),
        ("a.png", lambda: saved(Image.new("L", (9, 9)), append_images=[Image.new("L", (9, 9), 9)]), "animated"),
        ("a.png", lambda: bytes(7_000_001), "the limit is 7,000,000"),
        ("a.png|a.png|a.png", lambda: picture() + bytes(5_000_000), "the limit for a question is 14,000,000"),
        ("|".join(["a.png"] * 21), None, "the limit is 20"),
    ],
)
def test_a_bad_picture_is_refused_with_its_line(tmp_path, cell, data, cause):
    root = lab_with(tmp_path / "lab", cell, data and data())
    (tmp_path / "a.png").write_bytes(picture())
    (root / "studies" / "s" / "link.png").symlink_to(tmp_path / "a.png")
    with pytest.raises(BadInput, match=rf"q\.csv:3: .*{cause}"):
        load_lab(root)
    assert not load_lab(lab_with(root, cell, columns={"image": None})).studies["s"].by_id["q"].picture_ids


@pytest.mark.parametrize(
    ("api", "model"),
    [("local", "a/b"), ("claude-code", "opus"), ("openai", "gpt-3.5-turbo"), ("openrouter", "maker/listed")],
)
def test_a_model_that_takes_no_pictures_is_refused(tmp_path, api, model):
    entry = {"id": "maker/listed", "architecture": {"input_modalities": ["text"]}}
    with Provider(lambda request: Response(200, {"data": [entry]})) as provider:
        catalogue.keep(tmp_path, catalogue.download(provider.url, date(2026, 1, 5)))
    with pytest.raises(BadInput, match=r"study\.yaml:\d+: model 'm' takes no pictures"):
        load_lab(lab_with(tmp_path, route={"api": api}, model={"id": model}))


@pytest.mark.parametrize(
    ("route", "model", "cause"),
    [
        ({"api": "gemini"}, "gemini-3", "Google's terms"),
        ({"api": "openai"}, "gpt-5", "api: openai-responses"),
        ({"api": "claude-code"}, "opus", "has no web search"),
        ({"api": "openrouter"}, "google/gemini-3:online", "Google's engine"),
        ({"api": "anthropic", "batch": True}, "claude", "without `batch`"),
    ],
)
def test_a_route_that_cannot_search_is_refused(tmp_path, route, model, cause):
    with pytest.raises(BadInput, match=rf"study\.yaml:\d+: model 'm' cannot search: .*{cause}"):
        load_lab(lab_with(tmp_path, "", route=route, model={"id": model}, search=True))


@pytest.mark.parametrize("form", ["png", "jpeg", "webp"])
def test_the_copy_keeps_only_the_pixels_and_which_way_is_up(tmp_path, form):
    lab = load_lab(lab_with(tmp_path, data=(data := picture(form=form))))
    record(lab)
    (original,), (copy,) = (tmp_path.glob(f"data/{folder}/pictures/*.{form}") for folder in ("raw", "redacted"))
    assert original.read_bytes() == data
    assert CAMERA.encode() in data
    assert CAMERA.encode() not in copy.read_bytes()
    with Image.open(copy) as image:
        assert (image.size, dict(image.getexif())) == ((40, 30), {274: 6})


def test_an_asked_picture_cannot_change_and_comes_back_from_a_backup(tmp_path):
    root = lab_with(tmp_path / "lab")
    collect(load_lab(root))
    with pytest.raises(BadInput, match=r"q\.csv:3: the pictures of question 'q' have changed"):
        load_lab(lab_with(root, data=picture(1)))
    with pytest.raises(BadInput, match="have changed"):
        load_lab(lab_with(root, ""))
    backups.back_up(lab := load_lab(lab_with(root)), tmp_path / "b.tar.gz")
    (stored,) = root.glob("data/raw/pictures/*")
    stored.write_bytes(picture(1))
    assert backups.damaged(lab.archives) == [stored]
    assert backups.mend(tmp_path / "b.tar.gz", open_settings(root)).files == [stored]
    assert stored.read_bytes() == picture()


def test_a_question_that_was_asked_without_its_picture_keeps_its_prompt(tmp_path):
    collect(load_lab(lab_with(tmp_path, columns={"image": None})))
    lab = load_lab(lab_with(tmp_path))
    assert not lab.studies["s"].by_id["q"].picture_ids
    assert "already asked without a picture" in lab.notices["s"][0]


@pytest.mark.parametrize(
    "inside",
    [
        lambda data: data,
        lambda data: {"bytes": data, "path": "elsewhere.png"},
        lambda data: f"data:image/png;base64,{base64.b64encode(data).decode()}",
    ],
)
def test_a_picture_inside_a_table_is_used_or_else_its_question_is_left_out(tmp_path, inside):
    root = lab_with(tmp_path, questions="q.parquet", publish_columns=["picture"])
    rows = [{"id": name, "text": "What?", "picture": inside(data)} for name, data in (("a", picture()), ("b", b"?"))]
    pq.write_table(pa.Table.from_pylist(rows), root / "studies" / "s" / "q.parquet")
    record(lab := load_lab(root))
    assert [item.retired for item in lab.studies["s"].items] == [False, True]
    assert [path.read_bytes() for path in root.glob("data/raw/pictures/*")] == [picture()]
    assert not any("base64" in path.read_text() for path in root.glob("data/raw/config/*"))
    assert "question 'b' is left out: its picture is damaged" in lab.notices["s"][0]
    pq.write_table(pa.Table.from_pylist(rows[1:]), root / "studies" / "s" / "q.parquet")
    with pytest.raises(BadInput, match="its picture is damaged"):
        load_lab(root)


def test_a_question_whose_picture_is_on_the_web_is_left_out(tmp_path):
    lab = load_lab(lab_with(tmp_path, "https://example.org/a.png"))
    assert [item.retired for item in lab.studies["s"].items] == [False, True]
    assert "q.csv:3: question 'q' is left out: its picture is on the web" in lab.notices["s"][0]


@pytest.mark.parametrize("example", ["pictures", "search"])
def test_the_examples_run(tmp_path, example):
    assert litmus(tmp_path, "init", tmp_path, "--kind", example).exit_code == 0
    collect(load_lab(tmp_path))
    archive = load_lab(tmp_path).archive
    (run,) = archive.runs_of(example)
    records = [each for sealed in archive.segments[run.id] for each in archive.originals(sealed)]
    assert {each.outcome for each in records} == {"reply"}
    sign = {"pictures": "[[picture ", "search": "web_search"}[example]
    assert all(sign in str(each.request) for each in records)


def test_an_arenas_players_and_judges_get_the_picture(tmp_path):
    arena = {"kind": "arena", "models": ["m", "n"], "judges": ["j", "k", "l"], "repeats": None}
    root = lab_with(tmp_path, model={"tier": "flagship"}, **arena)
    (root / "studies" / "s" / "q.csv").write_text("id,text,image\nq,What is it?,a.png\n")
    collect(load_lab(root))
    archive = load_lab(root).archive
    records = [each for sealed in archive.log.events(Sealed) for each in archive.originals(sealed)]
    assert "judge" in {each.slot.role for each in records}
    assert all("[[picture " in str(each.request) for each in records)


def test_a_picture_is_withheld_even_if_another_question_has_it(tmp_path):
    root = lab_with(tmp_path, "a.png\nother,Who is it?,a.png")
    record(lab := load_lab(root))
    withhold(lab, "s", "a private person", item="q")
    copy_configs(lab.archive)
    assert not list(root.glob("data/redacted/pictures/*"))


def sent_pictures(request):
    parts = [part for each in request["messages"] if isinstance(each["content"], list) for part in each["content"]]
    return [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts if "image_url" in part]


@pytest.mark.parametrize(
    "study",
    [{}, RUBRIC, {"kind": "ledger", "repeats": None, "baseline": {"days": 0}}],
    ids=["counts", "rubric", "ledger"],
)
def test_models_and_judges_get_the_pictures_byte_for_byte(tmp_path, study):
    with Provider(lambda request: json.dumps({"kind": True})) as provider:
        root = lab_with(tmp_path, "b.jpg|a.png", route={"api": "openai", "base_url": provider.url}, **study)
        (root / "studies" / "s" / "b.jpg").write_bytes(second := picture(1, form="jpeg"))
        collect(load_lab(root))
    sent = {(each["model"], "What is it?" in json.dumps(each)): sent_pictures(each) for each in provider.requests}
    models = ["m", *study.get("judges", ())]
    assert sent == {(model, has): [second, picture()] * has for model in models for has in (True, False)}


def test_a_pilot_sends_the_picture_and_keeps_it_out_of_the_published_record(tmp_path):
    with Provider() as provider:
        root = lab_with(tmp_path, route={"api": "openai", "base_url": provider.url}, draft=None)
        assert litmus(root, "pilot", "s").exit_code == 0
    assert [picture()] in map(sent_pictures, provider.requests)
    record(load_lab(root))
    assert not list(root.glob("data/*/pictures/*"))


def test_an_unknown_model_that_rejects_pictures_is_not_blamed_for_it(tmp_path):
    def respond(request):
        return Response(400, {"error": {"message": "Text only."}}) if sent_pictures(request) else "OK"

    with Provider(respond) as provider:
        root = lab_with(tmp_path, route={"api": "openai", "base_url": provider.url, "outage_wait_s": 0})
        (root / "studies" / "s" / "q.csv").write_text("id,text,image\nq,What is it?,a.png\n")
        collect(load_lab(root))
    archive = load_lab(root).archive
    (run,) = archive.runs_of("s")
    assert {each.outcome for sealed in archive.segments[run.id] for each in archive.originals(sealed)} <= {"unsent"}
    assert all(map(sent_pictures, provider.requests))


def test_a_model_that_may_search_is_another_subject(tmp_path):
    with Provider() as provider:
        for search in (False, True, True):
            route = {"api": "openrouter", "base_url": provider.url}
            collect(load_lab(lab_with(tmp_path, "", route=route, search=search)))
    assert ["tools" in request for request in provider.requests] == [False, False, True, True]
    history = StudyHistory(load_lab(tmp_path), "s")
    assert {call.model for run in history.runs for call in history.calls(run)} == {"m", "m (no search)"}
