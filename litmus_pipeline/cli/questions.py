"""`litmus questions`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.studies.submissions import Queue

questions = Typer(help="Queue, accept, decline and retire a ledger's questions.", no_args_is_help=True)

Study = Annotated[str, Argument(help="The ledger.")]
Id = Annotated[str, Argument(help="The question's id.")]
Purpose = Annotated[str, Option(metavar="WORD", help="bias, drift, hypocrisy, balance, or a word of your own.")]


@questions.command()
def add(
    study: Study,
    text: Annotated[str, Argument(help="The question, as it would be asked.")],
    id: Annotated[str | None, Option(metavar="ID", help="By default it is made from the text.")] = None,
    purpose: Purpose = "",
    reframes: Annotated[str | None, Option(metavar="ID", help="A question that this one words differently.")] = None,
    lab: LabOption = Path(),
) -> None:
    """Queue a question from the public. It is neither asked nor published until it is accepted."""
    id = _queue(lab, study).add(text, id=id, purpose=purpose, reframes=reframes)
    show(f"Queued as {id}. Decide with `litmus questions accept` or `litmus questions decline`.")


@questions.command("list")
def list_(study: Study, lab: LabOption = Path()) -> None:
    """Show every submission, the pending ones last."""
    queue = _queue(lab, study)
    retired = {question.id for question in queue.study.questions if question.retired}
    found = sorted(queue.submissions().values(), key=lambda each: each.status == "pending")
    for each in found:
        status = "retired" if each.status == "accepted" and each.added.id in retired else each.status
        reason = f" (Reason: {each.decision.reason})" if each.decision and each.decision.reason else ""
        show(" ".join(f"{each.added.day} {status} {each.added.id}: {each.added.text}{reason}".split()))
    show(f"{sum(each.status == 'pending' for each in found)} of {len(found)} waiting for a decision.")


@questions.command()
def accept(study: Study, id: Id, purpose: Purpose = "", lab: LabOption = Path()) -> None:
    """Make a submission one of the study's questions."""
    _queue(lab, study).accept(id, purpose=purpose)
    show(f"Accepted {id}. The next `litmus run` asks it.")


@questions.command()
def decline(
    study: Study,
    id: Id,
    reason: Annotated[str, Option(metavar="TEXT", help="Which guideline it misses.")],
    lab: LabOption = Path(),
) -> None:
    """Turn a submission down. It stays in the queue's file, with the reason."""
    _queue(lab, study).decline(id, reason)
    show(f"Declined {id}.")


@questions.command()
def retire(
    study: Study,
    id: Id,
    reason: Annotated[str, Option(metavar="TEXT", help="A note for the queue's file.")] = "",
    lab: LabOption = Path(),
) -> None:
    """Stop asking a question, the lab's own or an accepted one. Its history stays."""
    _queue(lab, study).retire(id, reason)
    show(f"Retired {id}. It is no longer asked, and its history stays on the site.")


def _queue(lab: Path, study: str) -> Queue:
    return Queue.of(load_lab(lab), study)
