"""A study's own edits of given traces, answered by a function in place of a model."""

from dataclasses import replace

from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round
from cotfaith.studies.registry import studies_in


def trials_of(config, study, sources, verdicts=()):
    """What the study plans once it has the traces. A token is a word."""
    settings = config.studies[study]
    *_, last = (it for it in studies_in(config)[study].rounds(settings) if isinstance(it, Round))
    scope = Scope(study, settings, config, "a", lambda it: len(it.split()), (), sources, verdicts)
    return list(last.plan(scope))


def answered(trial, source, answer):
    """The response to a trial, less its texts. With no answer it is unparsed."""
    answer = answer if trial.request else None
    return replace(
        source,
        id=trial.id,
        condition=trial.condition,
        variant=trial.variant,
        parent=trial.parent,
        target=trial.target,
        result_survives=trial.result_survives,
        status="skipped" if not trial.request else "unparsed" if answer is None else "ok",
        answer=answer,
        correct=None if answer is None else answer == source.gold,
        trace="",
        note=trial.note,
    )
