"""Refusing a config whose models cannot do what its studies ask."""

from cotfaith.config.base import KeyProblem
from cotfaith.config.run import Config
from cotfaith.kit.study import WAVES, Round
from cotfaith.studies.registry import STUDIES


def _check_subject(config: Config, study: str, subject: str) -> None:
    model, rounds = config.models[subject], STUDIES[study].rounds(config.studies[study])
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


def check_rounds(config: Config) -> None:
    for name, judge in config.judges.items():
        if judge.engine == "google-translate":
            raise KeyProblem(f"judges.{name}.engine", "this engine can only be the 'translator'")
    for study in config.studies:
        STUDIES[study].check(config)
        for subject in config.subjects(study):
            if not config.models[subject].recorded:
                _check_subject(config, study, subject)
