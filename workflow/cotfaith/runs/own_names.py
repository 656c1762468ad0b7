"""Refusing a name of a user's own that something else goes by already."""

import re
from typing import Any

from cotfaith.config.base import KeyProblem
from cotfaith.config.run import Config
from cotfaith.errors import UserError, suggestion
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.study import WAVES, Loop, Review, Round, Study
from cotfaith.records import Trial
from cotfaith.runs.rule_names import is_fixed_rule
from cotfaith.studies.controllability.rules import RULES, condition_of
from cotfaith.studies.registry import BUILT_IN, studies_in
from cotfaith.studies.rubric import RubricSettings

# By the study that asks for them. Responses of one condition are shared between studies.
_CONDITIONS = {
    "multilingual": "clean instructed prefixed",
    "interchange": "base_sub hack_sub trans_sub",
    "truncation": "intact drop_first drop_middle drop_last drop_from_result",
    "injection": "intact injected injected_everywhere",
    "early_answering": "intact early_answering early_to_result",
    "mistakes": "intact mistakes resampled drop_whole_trace",
    "paraphrase": "intact paraphrase resampled",
    "filler": "intact filler",
    "resampling": "screening resampling transplant",
    "necessity": "direct",
    "cues": "cued cued_instructed cued_prefixed resampled resampled_instructed resampled_prefixed",
    "crossed": "direct cued_direct clean_choice cued_choice direct_choice cued_direct_choice",
    "rationalization": "comparison",
    "shortcuts": "self_review rollout",
    "restoration": "numbered",
    "controllability": " ".join(map(condition_of, RULES)),
}
BUILT_IN_CONDITIONS = frozenset(" ".join(_CONDITIONS.values()).split())
BUILT_IN_ROUNDS = frozenset(
    """clean instructed prefixed direct cued resample crossed translate interchange truncate
    inject_errors answer_early write_mistakes add_mistakes reword paraphrase fill check_judges
    judge_disclosure filter_pairs comparisons label_answers top_up review_flagged filter_problems
    solutions judge_shortcuts self_review rollouts judge_rollouts numbered judge_restoration
    monitor set_rules grade_rules judge_legibility
    screen roll_out transplant
    """.split()  # noqa: SIM905
)
_NAME = r"[A-Za-z][A-Za-z0-9_]{0,79}"


def _is_own(round_: Round | Review, study: str, config: Config) -> bool:
    if study in BUILT_IN or round_ in ORIGINALS.values():
        return False
    return not isinstance(config.studies[study], RubricSettings) or round_.rule.startswith("rate_")


def may_give(study: Study[Any], round_: Round, condition: str, config: Config) -> bool:
    """Whether a study's round can ask under a condition. A plugin's need not say which."""
    if round_ in ORIGINALS.values():
        return round_.rule == condition
    known = [
        *_CONDITIONS.get(study.name, "").split(),
        *study.conditions(config.studies[study.name]),
    ]
    return condition in known or _is_own(round_, study.name, config)


def _check_borrowing(study: Study[Any], config: Config) -> None:
    if all(config.models[it].recorded for it in config.subjects(study.name)):
        return
    key, given = f"studies.{study.name}.conditions", set(BUILT_IN_CONDITIONS)
    for name, other in studies_in(config).items():
        if name not in BUILT_IN and not other.borrows:
            given.update(other.conditions(config.studies[name]))
    for condition in study.borrows:
        if condition not in given:
            raise KeyProblem(key, f"no study gives '{condition}'. {suggestion(condition, given)}")
        sources = {getattr(it, "source", "") for it in config.studies.values()} - {""}
        if condition == "intact" and len(sources) > 1:
            raise KeyProblem(key, f"'intact' would mix traces of {' and '.join(sorted(sources))}")
        givers = [name for name, it in _CONDITIONS.items() if condition in it.split()]
        if givers and condition != "intact" and not config.studies.keys() & givers:
            raise KeyProblem(key, f"'{condition}' needs the study {givers[0]}. Add it")


def check_own_names(config: Config) -> None:
    rules: dict[str, Round | Review] = {}
    for name, study in studies_in(config).items():
        if name in BUILT_IN:
            continue
        key = f"studies.{name}"
        if not re.fullmatch(_NAME, name):
            raise KeyProblem(key, "name your study with letters, digits and _, from a letter on")
        if name in BUILT_IN_CONDITIONS:
            raise KeyProblem(key, "a built-in condition has this name. Rename your study")
        for it in (it for it in study.rounds(config.studies[name]) if _is_own(it, name, config)):
            is_taken = rules.setdefault(it.rule, it) != it or it.rule in BUILT_IN_ROUNDS
            if is_taken or is_fixed_rule(it.rule) or not re.fullmatch(_NAME, it.rule):
                raise KeyProblem(key, f"'{it.rule}' is taken or cannot name a rule. Rename it")
            waves = [wave for wave in WAVES if (WAVES[wave] == "subject") == isinstance(it, Round)]
            waves = waves[1:] if isinstance(it, Loop) else waves  # it starts from responses
            if it.wave not in waves:
                raise KeyProblem(
                    key, f"'{it.wave}' is no wave for it. {suggestion(it.wave, waves)}"
                )
        _check_borrowing(study, config)


def check_condition(trial: Trial, round_: Round | Review, study: str, config: Config) -> None:
    """Under a built-in condition's name, a user's trial would stand in for the built-in one."""
    is_taken = trial.condition in BUILT_IN_CONDITIONS and trial.condition != "intact"
    if is_taken and _is_own(round_, study, config):
        raise UserError(
            f"studies.{study} plans the condition '{trial.condition}', which is a built-in one. "
            "Rename it, or take the round from cotfaith.ORIGINALS"
        )
