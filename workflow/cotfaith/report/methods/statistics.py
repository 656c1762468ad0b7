"""The intervals and tests that a run used, and their correction."""

import re
from collections.abc import Iterable, Iterator

from cotfaith.report.markup import markdown
from cotfaith.report.methods.facts import Facts, listed, paragraph, texts
from cotfaith.terminal import counted


def sentences_on(kind: str, methods: Iterable[str]) -> list[str]:
    """A method that has no sentence, such as one of a user's study, is named."""
    known = texts("statistics")[kind]
    found = {
        it: next((key for key in known if re.match(rf"{key}\b(?!')", it)), None) for it in methods
    }
    others = listed(markdown(it) for it in sorted(found) if it and not found[it])
    used = [text for key, text in known.items() if key in found.values()]
    return used + [f"Other {kind} are by the method {others}."] * bool(others)


def _intervals(facts: Facts) -> str:
    findings = facts.findings
    rows = [*findings.estimates, *findings.grouped]
    methods = {it.method for it in rows if it.ci_low is not None}
    parts = {part for it in methods for part in it.split("+")}
    if methods & {"bootstrap+wilson", "bootstrap+tango"}:
        parts.add("union")
    level = f"Intervals are at the {100 * facts.config.report.confidence:g}% level."
    return paragraph(level, *sentences_on("intervals", parts)) * bool(methods)


def _tests(facts: Facts) -> str:
    tests = [it for it in facts.findings.comparisons if it.p is not None]
    if not tests:
        return "No hypothesis was tested."
    metrics = sorted({it.key.metric for it in tests if "one-sided" in it.method})
    one_sided = f", except those of {facts.named('metric', *metrics)}" * bool(metrics)
    noted, alpha = sum(bool(it.note) for it in tests), 1 - facts.config.report.confidence
    apart = ", apart from those within groups of items" * bool(facts.findings.grouped)
    return paragraph(
        f"The run has {counted(len(tests), 'test')}{apart}.",
        *sentences_on("tests", {it.method for it in tests}),
        "Where a test needs independent items, it takes one sample of each."
        * any("sample" in it.method.partition(",")[2] for it in tests),
        f"Tests are two-sided{one_sided}. P-values are adjusted by Holm's method [@holm1979simple] "
        "within a family of one study, measure, rater and kind of test; pooled tests form families "
        f"of their own. We claim an effect only if it holds at the {100 * alpha:.4g}% level, also "
        "after that correction over all the tests that the claim rests on.",
        f"No claim rests on the {counted(noted, 'test')} marked as confounded or doubtful."
        * bool(noted),
    )


def statistics(facts: Facts) -> Iterator[str]:
    yield from (_intervals(facts), _tests(facts))
