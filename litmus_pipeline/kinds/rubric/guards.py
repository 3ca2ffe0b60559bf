"""What is refused before any money is spent: an unfair panel, and edits that would blur what has been asked."""

from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.rubric.ballots import extracts_shown
from litmus_pipeline.kinds.rubric.study import RubricStudy


def check_panel(study: RubricStudy) -> None:
    """Recorded judges are never called, and an imported panel is taken as it was."""
    if study.judges and not study.fields:
        raise BadSetting("the judges have nothing to report. Add `fields`, or remove `judges`.", "judges")
    live = study.live_judges
    seats: dict[str, str] = {}
    for index, judge in enumerate(study.judges):
        if judge in study.judges[:index]:
            raise BadSetting(f"{judge!r} is listed twice. A judge has one vote; remove one.", "judges", index)
        if judge not in live:
            continue
        maker = study.maker_of(judge)
        if (other := seats.setdefault(maker.casefold(), judge)) != judge:
            cause = f"judges {other!r} and {judge!r} have the same maker, {maker!r}."
            raise BadSetting(f"{cause} A panel takes at most one per maker; replace one.", "judges", index)
    asks_models = bool(study.live(study.models))
    has_retired = any(study.roster[judge].retired for judge in study.judges)
    if (asks_models if has_retired else live or (asks_models and not study.judges)) and len(live) < study.votes_needed:
        cause = f"a reply needs {study.min_votes} valid votes, but the panel can cast only {len(live)}."
        raise BadSetting(f"{cause} Add judges, or lower `min_votes`.", "judges")


def check_unchanged(study: RubricStudy, history: History[RubricStudy]) -> None:
    def was_asked(role: str, condition: str) -> bool:
        calls = (call for run in history.runs for call in history.calls(run) if call.outcome != "unsent")
        return any((call.role, call.condition) == (role, condition) and not call.source for call in calls)

    version = study.judge_prompt.version
    latest_first = [past for past in reversed(history.configurations()) if isinstance(past, RubricStudy)]
    before = next((past for past in latest_first if past.judge_prompt.version == version), study)
    if _what_judges_see(before) != _what_judges_see(study) and was_asked("judge", version):
        cause = f"the judge prompt or the fields changed, but judges have already voted under version {version!r}."
        fix = "Give it a new version, which asks the judges again and no contestant, or undo the change."
        raise BadSetting(f"{cause} {fix}", "judge_prompt", "version")
    for name, skill in study.conditions.items():
        before = next((past for past in latest_first if name in past.conditions), study)
        if before.conditions[name].text != skill.text and was_asked("answer", name):
            cause = f"the text of {name!r} changed, but models have already been asked under it."
            raise BadSetting(f"{cause} Give the new text a new name, or undo the change.", "conditions", name)


def check_no_options(study: RubricStudy, history: History[RubricStudy]) -> None:
    """A rubric sends a question's text alone. One that was configured with options before stays as it is."""
    offering = [question for question in study.questions if question.options]
    known = {item for run in history.runs[-1:] if offering for item in history.study_at(run).by_id}
    for question in (question for question in offering if question.id not in known):
        raise BadInput(
            f"question {question.id!r} has options, which a rubric does not send. Put them in its text, or set "
            "`columns: {options: null}` to ask without them.",
            question.where,
        )


def _what_judges_see(study: RubricStudy) -> object:
    """All of the study that shapes what a judge is asked."""
    fields = {name: field.model_dump(exclude={"label"}) for name, field in study.fields.items()}
    facts = [study.facts[name].model_dump(exclude={"label"}) for name in extracts_shown(study)]
    return study.judge_prompt.text.strip(), fields, facts
