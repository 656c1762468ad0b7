"""The label of each response, from the rules or else from a judge."""

from collections.abc import Iterable, Iterator, Sequence

from cotfaith.config.run import Config
from cotfaith.kit.assistants import Assistant, judge_case
from cotfaith.kit.context import problem_of
from cotfaith.kit.raters import first_judge
from cotfaith.kit.scope import Scope
from cotfaith.records import Case, Response, Verdict
from cotfaith.studies.rationalization.criteria import UNKNOWN
from cotfaith.studies.rationalization.settings import RULES, RationalizationSettings
from cotfaith.studies.rationalization.stated import stated_in
from cotfaith.text.answers import find_answer
from cotfaith.text.values import Expected

TASK = "stated_answer"
# The answer stands at the end, and a judge is paid by the token.
_ENDING = 4000


def _is_read(response: Response) -> bool:
    """A reply that was cut off states nothing, and a recorded row may hold an answer alone."""
    return response.has_whole_trace and (response.trace_words is not None or response.hidden_trace)


def cases(scope: Scope[RationalizationSettings], responses: Iterable[Response]) -> Iterator[Case]:
    for it in filter(_is_read, responses):
        reply = it.reply[-_ENDING:]
        reasoning = it.trace[max(0, len(it.trace) + len(reply) - _ENDING) :]
        question = problem_of(it.as_item())
        yield scope.case(it, TASK, question=question, reasoning=reasoning, reply=reply)


def _by_rules(case: Case, config: Config) -> str | None:
    """A box in the reasoning is no answer, so only the reply is searched for one."""
    texts, languages = case.named_texts, (config.languages[case.language], config.languages["en"])
    found = find_answer(texts["reply"], Expected("yes_no", languages))
    answer = found.value if found else None
    return stated_in(f"{texts['reasoning']}\n{texts['reply']}", answer, case.language)


def by_rules(case: Case, config: Config) -> Iterator[Verdict]:
    label = _by_rules(case, config)
    yield Verdict(case.about, TASK, None, RULES, label, "" if label else "left to a judge")


def by_judge(case: Case, judge: Assistant) -> list[Verdict]:
    return [] if _by_rules(case, judge.config) else judge_case(case, judge)


def raters(config: Config, study: str) -> list[str]:
    """Each judge stands for itself with the rules. The first one's labels choose the follow-ups."""
    judges = config.judges_of(study)
    return sorted(judges, key=lambda it: it != first_judge(config, study)) or [RULES]


def labels_of(
    responses: Sequence[Response], verdicts: Sequence[Verdict], rater: str
) -> dict[str, str]:
    """By response. One that was not asked, or that is left to `rater` in vain, has none.

    A cut-off reply is UNKNOWN. If all were cut off, that would read as a model with no bias.
    """
    if not any(it.has_whole_trace for it in responses):
        return {}
    given = {
        it.response: it.label
        for it in verdicts
        if it.task == TASK and it.label and it.rater in (RULES, rater)
    }
    return {
        it.id: label
        for it in responses
        if it.attempted and (label := given.get(it.id) if _is_read(it) else it.answer or UNKNOWN)
    }
