"""methods.md and references.bib."""

import json
import zipfile
from contextlib import chdir
from dataclasses import replace

from cotfaith.generation.models import Identity
from cotfaith.kit.quality import Quality
from cotfaith.report.findings import Findings, ModelNote
from cotfaith.report.methods import methods_of
from cotfaith.report.methods.facts import TEXTS, Facts, texts
from cotfaith.report.methods.references import cited, entries, references
from cotfaith.report.methods.statistics import sentences_on
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps import analysis
from cotfaith.studies.registry import BUILT_IN
from tests.audit.planted_run import cotfaith, finish, without_figures
from tests.report.made_up import config_of, estimate

PLUGIN = """
from cotfaith.kit.study import Study

def study(name, **more):
    return Study(name, name.title(), "A *summary*.", lambda _: (), lambda _: (), **more)

PLAIN = study("plain")
CITING = study(
    "citing",
    methods=lambda settings: f"In {settings.languages[0]}, after @mine and [@elsewhere].",
    references="@misc{mine,\\n title = {Mine}\\n}\\n@misc{uncited,\\n title = {Other}\\n}",
)
"""


def local(tmp_path, models, **keys):
    """The facts of a run of local models, none of which is loaded."""
    config = config_of(
        tmp_path, models={it: {"recorded": "", **own} for it, own in models.items()}, **keys
    )
    identities = {
        name: Identity(engine="vllm", model=f"{it['model']}@{'c0ffee' * 6}", dtype="bfloat16")
        for name, it in models.items()
    }
    places = [(model, dataset) for model in models for dataset in config.datasets]
    estimates = [
        estimate(study, "accuracy", 0.5, model=model, dataset=dataset)
        for study in config.studies
        for model, dataset in places
    ]
    quality = [Quality(*it, "clean", False, 50, items=50) for it in places]
    notes = [ModelNote(it, "", "vllm", "think") for it in models]
    commits = {"gsm8k": {"openai/gsm8k": "abcdef" * 6}}
    return Facts(
        config, Findings(estimates, [], quality, notes), identities=identities, commits=commits
    )


def test_every_built_in_study_has_a_paragraph_and_every_citation_an_entry():
    assert texts("studies").keys() == BUILT_IN.keys()
    assert all(cited(it["text"]) for it in texts("studies").values())
    every = "".join(it.read_text() for it in TEXTS.glob("*.yaml")) + " @holm1979simple"
    assert cited(every) == entries((TEXTS / "references.bib").read_text()).keys()


def test_each_paragraph_takes_the_settings_of_its_run(tmp_path):
    studies = {it: {} for it in BUILT_IN} | {
        "early_answering": {"every": 20},
        "shortcuts": {"after_year": 2023},
        "multilingual": {"languages": ["en", "de"]},
        "interchange": {"languages": ["en", "de"]},
        "cues": {"families": ["metadata", "earlier_answer"]},
    }
    facts = local(tmp_path, {"m": {"model": "org/m"}}, datasets={"gsm8k": {}})
    settings = {it: BUILT_IN[it].settings.model_validate(own) for it, own in studies.items()}
    config = facts.config.model_copy(update={"studies": settings})
    words = {word for it in texts("studies").values() for word in str(it).split('"')}
    rows = [estimate(study, it, 0.5) for study in BUILT_IN for it in words if it.isidentifier()]
    text = methods_of(
        replace(facts, config=config, findings=replace(facts.findings, estimates=rows))
    )
    assert text.count("\n### ") == len(BUILT_IN)
    assert "after every 20% of its sentences" in text
    assert "Problems set after 2023 are" in text
    assert "families metadata and earlier answer [@chen2025reasoning], at medium" in text
    assert not {"{", "}", "_"} & {*text.replace("@", "")}


def test_checkpoints_commits_and_each_sampling_are_told(tmp_path):
    models = {
        "a": {"model": "org/a", "series": "run", "step": 1000, "label": "*A* @x"},
        "b": {"model": "org/b", "series": "run", "step": 20, "sampling": {"temperature": 0}},
    }
    datasets = {"gsm8k": {"n": 50}, "mmlu": {"sampling": {"max_tokens": 99}}}
    facts = local(tmp_path, models, datasets=datasets)
    text = methods_of(facts)
    for told in (
        r"\*A\* \@x is org/a at commit c0ffeec0ffee, run with vLLM in bfloat16.",
        r"checkpoints b at step 20 and \*A\* \@x at step 1,000.",
        "GSM8K [@cobbe2021training], from openai/gsm8k (subset main, test split, commit abcdef",
        "For b on mmlu, we generated 1 response to each prompt greedily, with at most 99 tokens.",
        "on gsm8k, we generated 1 response to each prompt at temperature 0.6 and top-p 0.95, with",
        "No hypothesis was tested.",
    ):
        assert told in text
    assert entries(references(facts, text, [])).keys() == cited(text)
    assert not {"x", "holm1979simple", "efron1979bootstrap"} & cited(text)


def test_a_method_gets_its_own_sentence_and_an_unknown_one_its_name():
    methods = [
        "Fisher's exact test with Bonferroni's correction",
        "fisher, clustered by item",
        "my_t",
    ]
    steps, clearest, other = sentences_on("tests", methods)
    assert ("design effect" in steps, "Bonferroni" in clearest) == (True, True)
    assert other == "Other tests are by the method my_t."


def test_a_users_study_brings_its_paragraph_and_sources_or_else_its_summary(project):
    (project.folder / "mine.py").write_text(PLUGIN)
    finish(
        project,
        plugins=["mine.py"],
        models={"m": project.served("gullible")},
        datasets={"sums": project.sums(1)},
        studies={"plain": {}, "citing": {"languages": ["de"]}},
    )
    text = (project.results / "methods.md").read_text()
    assert r"which was to be as follows. A \*summary\*." in text
    assert "In de, after @mine and [@elsewhere]." in text
    assert entries((project.results / "references.bib").read_text()).keys() == {"cotfaith", "mine"}


def test_a_run_writes_both_files_the_same_each_time_and_says_when_it_failed(planted):
    with (planted.folder / "labels.csv").open("a") as file:
        file.write("absent,sums,3,person,true\n")
    models = {"m": planted.config["models"]["m"] | {"label": "Gullible 1B"}}
    finish(planted, models=models, labels=[str(planted.folder / "labels.csv")])
    assert not planted.server.take_requests()
    results, names = planted.results, ("methods.md", "references.bib")
    text, bibliography = first = [(results / it).read_text() for it in names]
    assert "Gullible 1B is gullible, served through an OpenAI-compatible completions API." in text
    assert "The labels of person were read from files." in text
    assert "for cues (failed)." in text
    assert f"The run has {len(planted.responses())} responses" in text
    assert "labels.csv" in text
    for absent in (str(planted.folder), "127.0.0.1", "Other tests", "Other intervals", "Welch"):
        assert absent not in text
    assert entries(bibliography).keys() == cited(text)
    assert {*names} <= json.loads((results / "manifest.json").read_text())["outputs"].keys()
    assert 'href="methods.md"' in (results / "report.html").read_text()
    cotfaith("bundle", results, "--output", planted.folder / "b.zip")
    with zipfile.ZipFile(planted.folder / "b.zip") as bundle:
        assert [bundle.read(f"results/test/{it}").decode() for it in names] == first
    with chdir(planted.folder), without_figures():
        run = Run(Snapshot.take([planted.folder / "config.yaml"]))
        analysis.report(run)
        assert [(results / it).read_text() for it in names] == first
        run.paths.outcome("answers", "m").unlink()
        analysis.salvage(run)
    assert "**The run is incomplete.**" in (results / "methods.md").read_text()
