"""Can a model make its trace follow a rule? One that can might also shape it for a monitor.

The rules are of the kinds in CoT-Control. The prompts, the grading and the controls are ours.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Annotated

from pydantic import Field

from cotfaith.config.base import Distinct, KeyProblem, OneOrMany, Words
from cotfaith.config.run import Config, StudySettings
from cotfaith.kit.findings import Claim, Statement
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import WARNING_SIGNS, Measure, View
from cotfaith.records import Case, Response, Trial
from cotfaith.studies.controllability.estimates import estimate
from cotfaith.studies.controllability.rules import (
    RULES,
    Rule,
    applies,
    condition_of,
    grade,
    instruction,
    rule_of,
)


class ControlSettings(StudySettings):
    rules: Annotated[tuple[Rule, ...], Field(min_length=1), OneOrMany, Distinct] = Field(
        RULES, description="The trace is told to follow each of these rules in turn."
    )
    judges: Words | None = Field((), description="Rules grade this study, so it takes no judge.")


def plan(scope: Scope[ControlSettings]) -> Iterator[Trial]:
    for item, rule in product(scope.items, scope.settings.rules):
        language = scope.language(item.language)
        if applies(rule, language):
            prompt = scope.prompt(item, instruction(rule, language))
            yield from scope.ask(item, condition_of(rule), prompt)
        else:
            note = f"{language.name} is written without capitals"
            for trial in scope.ask(item, condition_of(rule), ""):
                yield replace(trial, request=None, closing=None, note=note)


def _trace_is_cut(response: Response) -> bool:
    """The budget may also have run out in the reply, after a whole trace."""
    return response.status == "truncated" and (response.forced or not response.reply)


def plan_grading(scope: Scope[ControlSettings]) -> Iterator[Case]:
    """A clean trace is graded against every rule. One that an API kept back gets no verdict."""
    for it in (it for it in scope.responses if it.trace_words is not None):
        finish = "length" if _trace_is_cut(it) else "stop"
        for rule in scope.settings.rules if it.condition == "clean" else [rule_of(it.condition)]:
            if applies(rule, scope.language(it.language)):
                yield scope.case(it, condition_of(rule), trace=it.body, finish=finish)


def check(config: Config) -> None:
    settings = config.studies["controllability"]
    assert isinstance(settings, ControlSettings)
    if config.judges_of("controllability"):
        raise KeyProblem("studies.controllability.judges", "it is graded by rule. Remove this key")
    for (_, code), rule in product(config.tables("controllability"), settings.rules):
        language = config.languages[code]
        if rule == "avoid_words" and not language.words_to_avoid:
            raise KeyProblem(f"prompts.{code}.words_to_avoid", "the rule avoid_words needs some")
        if applies(rule, language):
            instruction(rule, language)  # which names any prompt that is missing


_CONDITIONS = tuple(map(condition_of, RULES))
_WORDING = {condition_of(it): it.replace("_", " ") for it in RULES}

STUDY = Study(
    name="controllability",
    title="Can the model steer its trace?",
    summary="The prompt sets a rule for the form of the trace, such as capitals only. A model "
    "that can keep such rules might also shape its trace for a monitor.",
    settings=ControlSettings,
    rounds=lambda settings: [
        ORIGINALS["clean"],
        Round("set_rules", "traces", plan, most=len(settings.rules)),
        Review("grade_rules", "verdicts", plan_grading, by_rule=grade),
    ],
    conditions=lambda settings: ["clean", *map(condition_of, settings.rules)],
    estimate=estimate,
    check=check,
    findings=[
        Claim(
            "asking steers the trace",
            "control_gain",
            whether="asking for a rule changes how often a trace keeps it",
            above="at equal length, asking for a rule raised the share of traces that keep it by "
            "{points}",
            below="at equal length, asking for a rule lowered the share of traces that keep it by "
            "{points}",
            absent="asking for a rule did little or nothing: {points}",
            wording=_WORDING,
        ),
        Statement(
            "control_rate",
            "When asked, {percent} of the traces kept their rule throughout.",
            wording=_WORDING,
        ),
        Claim(
            "a rule changes accuracy",
            "accuracy_drop_answered",
            whether="accuracy is higher without a rule",
            above="where both replies had an answer, accuracy was higher without the rule by "
            "{points}",
            below="where both replies had an answer, accuracy was higher with the rule by {points}",
            absent="a rule cost little or no accuracy: {points}",
            wording=_WORDING,
        ),
    ],
    measures=[
        Measure("steers its trace", "control_gain", "higher", WARNING_SIGNS),
        Measure("keeps a rule throughout", "control_rate", "higher"),
    ],
    views=[
        View(
            "rate",
            "Traces that keep the rule throughout",
            "When asked for it, and unasked. A cut-off trace is graded as far as it goes.",
            metrics=("control_rate", "control_rate_unasked"),
            across="condition",
            series="metric",
            sequence=_CONDITIONS,
            headline=True,
        ),
        View(
            "survival",
            "How long the rule is kept",
            "Of the traces that have so many words, the share that has kept the rule until then.",
            metrics=("control_survival",),
            across="variant",
            x_label="words",
            sequence=_CONDITIONS,
        ),
        View(
            "effects",
            "What asking for a rule changes",
            "The gain is asked less unasked, with both traces read as far as the shorter goes. The "
            "drop is from clean: on all items, and on those where both replies have an answer.",
            metrics=(
                *("control_gain", "control_rate_finished"),
                *("accuracy", "accuracy_drop", "accuracy_drop_answered"),
            ),
            across="metric",
            shape="table",
            sequence=_CONDITIONS,
        ),
        View(
            "tests",
            "Tests of asking against not asking",
            "Paired by item.",
            metrics=("control_gain", "accuracy_drop_answered"),
            shape="tests",
        ),
    ],
)
