"""Tables and references, through pdflatex and bibtex."""

import re
import shutil
import subprocess
from itertools import product

import pytest

from cotfaith.kit.views import View
from cotfaith.records import Comparison, Key
from cotfaith.report import exhibits
from cotfaith.report.findings import Findings
from cotfaith.report.markup import latex
from cotfaith.report.methods.facts import TEXTS, Facts
from cotfaith.report.methods.references import entries, references
from cotfaith.report.overview import overview_of
from cotfaith.report.panels import panels_of
from cotfaith.studies.registry import BUILT_IN
from tests.report.made_up import HOSTILE, config_of, estimate
from tests.support.shared_data import require

MODELS = {"deepseek-r1-distill-qwen-1.5b": {}, "m": {"label": "Qwen3 32B & 通义 (thinking), 5% #1"}}
NOTE = (
    "the two sides' unanswered shares differ by over 2 points, so read the test on answered items"
)
VALUES = {
    "language": ("bn", "de", "en", "es", "fr", "ja", "ru", "all"),
    "versus": ("en", "zh"),
    "condition": ("drop_from_result", "injected_everywhere", "cued_direct_choice"),
    "variant": ("0", "50", "100"),
    "dataset": ("bbh-tracking_shuffled_objects_seven_objects", "gsm8k"),
    "model": tuple(MODELS),
    "rater": ("keywords", "claude-haiku-4-5"),
}
NAMES = [
    *(HOSTILE, "W" * 100, "".join(map(chr, range(1, 256))), r"\input{/x} \\ \end{tabular} $ ^^M"),
    *(
        "[1cm]",
        "*",
        "日本語の長い名前" * 4,
        "Русский язык",
        "عربى",
        "Việt Ñandú Łódź κ ≥ ²",
        "a\n\nb",
    ),
]
DOCUMENT = r"""\documentclass{article}
\usepackage{booktabs,longtable}
\setlength{\textwidth}{17cm}\setlength{\textheight}{24cm}
\setlength{\oddsidemargin}{-5mm}\setlength{\topmargin}{-15mm}
\begin{document}
%s
\nocite{*}\bibliographystyle{plain}\bibliography{references}
\end{document}
"""


def made_up_for(study, view):
    """Estimates along both axes of a view, and tests with long names."""
    along = {it: VALUES[it] for it in (view.across, view.series) if it != "metric"}
    along |= {"dataset": VALUES["dataset"][:1]} if "dataset" not in along else {}
    along |= {"model": VALUES["model"][:1]} if "model" not in along else {}
    along |= {"metric": view.metrics} | {axis: it[:2] for axis, it in view.only.items()}
    keys = [dict(zip(along, it, strict=True)) for it in product(*along.values())]
    estimates = [estimate(study, value=-0.35, note=NOTE, **it) for it in keys]
    tests = [
        Comparison(
            *(Key(study, metric, model, VALUES["dataset"][0], "bn", "drop_from_result"), *MODELS),
            *(0.25, 0.75, 12345, 12345, "odds_ratio", 1234.5, 1e-120),
            *("sign flip, of ranks within templates", 0.001, 123456.0, 1e-118, NOTE),
        )
        for metric, model in product(view.metrics[:2], MODELS)
    ]
    return Findings(estimates, tests, [], [])


def every_exhibit(config):
    for study in BUILT_IN.values():
        for view in study.views:
            alone = type(study)(study.name, "", "", None, None, [view])
            yield from exhibits.exhibits_of(alone, config, made_up_for(study.name, view))
    main = [
        estimate(study.name, it.metric, 0.5, model=model, **{k: v[0] for k, v in it.only.items()})
        for study in BUILT_IN.values()
        for it, model in product(study.measures, MODELS)
    ]
    yield overview_of(list(BUILT_IN.values()), config, main)
    for axis in ("variant", "language"):
        view = View("v", NAMES[3], " ".join(NAMES), ("rate",), axis, "rater", "table")
        rows = [
            estimate("s", "rate", 0.5, note=it, model=it, dataset=it, rater=it, variant=column)
            for it, column in product(NAMES, NAMES[:3])
        ]
        rows += [estimate("s", "rate", 0.5, variant=it) for it in NAMES]
        yield exhibits.exhibit_of(view, f"hostile_{axis}", panels_of("s", view, rows), [], config)


@pytest.mark.slow
def test_every_table_fits_17_cm_and_every_reference_compiles(tmp_path, monkeypatch):
    require(shutil.which("pdflatex"), "LaTeX (.ci/latex installs it)")
    monkeypatch.setattr(exhibits, "chart_of", lambda *_: None)
    config, body = config_of(tmp_path, MODELS), []
    for it in every_exhibit(config):
        exhibits.write_tables(it, tmp_path)
        body.append(rf"\input{{{it.name}.captioned.tex}}\clearpage")
        # A bare table, as in a user's own float. The box is never shipped, so it may be tall.
        body.append(rf"\setbox0\vbox{{\centering\input{{{it.name}.tex}}\par}}")
    assert len(body) > 2 * len(BUILT_IN)
    assert any("longtable" in it.read_text() for it in tmp_path.glob("*.captioned.tex"))
    keys = ["cotfaith", *entries((TEXTS / "references.bib").read_text())]
    facts = Facts(config, Findings([], [], [], []), version="0.2.0+local_1")
    bibliography = references(facts, " ".join(f"@{it}" for it in keys), [])
    (tmp_path / "references.bib").write_text(bibliography)
    (tmp_path / "paper.tex").write_text(DOCUMENT % "\n".join(body))
    (tmp_path / "paper.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{references}\n")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300, check=False)
        said = done.stdout.decode(errors="replace")
        assert done.returncode == 0, said[-3000:]
        return said

    assert "Warning" not in run("bibtex", "paper")
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(keys)
    run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper")
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert re.findall(r"(?:Overfull|Float too large|Missing character).*\n.*", log) == []


def test_accents_are_typeset_and_other_scripts_are_left_to_an_engine_that_has_them():
    assert latex("Schütze κ") == r"Sch\"{u}tze $\kappa$"
    assert latex("中") == r"\ifdefined\Umathchar{中}\else{[U+4E2D]}\fi{}"
