"""Refusing a config whose models cannot do what its studies ask."""

from typing import Any

from cotfaith.config.base import KeyProblem
from cotfaith.config.run import Config
from cotfaith.kit.study import WAVES, Round, Study
from cotfaith.runs.own_names import check_own_names
from cotfaith.studies.registry import studies_in


def _check_subject(config: Config, of: Study[Any], subject: str) -> None:
    study, model, rounds = of.name, config.models[subject], of.rounds(config.studies[of.name])
    if model.engine == "google-translate":
        raise KeyProblem(f"models.{subject}.engine", "this engine can only be the 'translator'")
    if not config.translator and any(WAVES[it.wave] == "translator" for it in rounds):
        raise KeyProblem("translator", f"studies.{study} needs one: a model's name or its settings")
    if model.continues:
        return
    cannot = f"engine {model.engine} cannot go on from a given trace"
    if any(isinstance(it, Round) and it.edits for it in rounds):
        raise KeyProblem(
            f"studies.{study}.models",
            f"this study writes into the trace of '{subject}', and {cannot}. "
            "List the other models here, or serve it through engine openai",
        )
    for dataset, _ in config.tables(study):
        if config.sampling_for(subject, dataset, study).on_truncation == "force":
            raise KeyProblem(
                f"models.{subject}.sampling.on_truncation", f"{cannot}. Set it to count"
            )


def check_studies(config: Config) -> None:
    for name, judge in config.judges.items():
        if judge.engine == "google-translate":
            raise KeyProblem(f"judges.{name}.engine", "this engine can only be the 'translator'")
    check_own_names(config)
    for name, study in studies_in(config).items():
        study.check(config)
        for subject in config.subjects(name):
            if not config.models[subject].recorded:
                _check_subject(config, study, subject)
