"""From a planned trial to its response."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cotfaith.config.languages import Language
from cotfaith.generation.desk import Desk, Reply
from cotfaith.generation.orders import Refusal
from cotfaith.records import Decoding, Request, Response, Trial
from cotfaith.text.free_text import first_answer_end
from cotfaith.text.openers import first_line, leaves_box_empty, without_box
from cotfaith.text.replies import Reading, is_cut_answer, read_forced_reply, read_reply, scored
from cotfaith.text.values import Expected

# Few forced answers need it, and a batch keeps room for whole budgets. So it is only a second try.
_LONGEST_FORCED = 512


def _blank(trial: Trial, model: str, note: str, **known: Any) -> Response:
    item = trial.item
    return Response(
        id=trial.id,
        model=model,
        dataset=item.dataset,
        item=item.id,
        language=item.language,
        condition=trial.condition,
        versus=trial.versus,
        variant=trial.variant,
        sample=trial.sample,
        gold=item.gold,
        kind=item.kind,
        status="skipped",
        parent=trial.parent,
        studies=trial.studies,
        question=item.question,
        choices=item.choices,
        messages=trial.request.messages if trial.request else (),
        prefix=trial.prefix,
        cue=trial.cue,
        target=trial.target,
        note=note,
        template=item.template,
        pair=item.pair,
        groups=item.groups,
        aliases=item.aliases,
        wrong_answer=item.wrong_answer,
        turns=item.turns,
        examples=item.examples,
        result_survives=trial.result_survives,
        **known,
    )


def _read(trial: Trial, request: Request, reply: Reply, expected: Expected) -> Reading:
    start = request.trace or ""
    if request.opener is not None:
        opener, text, finish = request.opener, reply.text, reply.finish
        if expected.kind == "text" and (end := first_answer_end(opener + text)):
            text, finish = (opener + text)[len(opener) : end], "stop"
        return read_forced_reply(start, opener, text, finish, expected)
    form, stop = reply.format, request.decoding.stop
    reading = read_reply(start + reply.text, reply.finish, form, expected, reply.opens_trace, stop)
    if trial.ending and not reading.trace.startswith(start.strip()):
        # A plain trace would end at an answer that stands in the part that was put in.
        return replace(reading, trace=(start + reply.text).strip())
    if not reading.trace.startswith(trial.prefix):
        # A plain reply went on to its answer within the sentence that was put in.
        return replace(reading, trace=trial.prefix, reply=reading.reply.removeprefix(trial.prefix))
    return reading


def _continued(request: Request, reply: Reply, desk: Desk) -> Reply:
    """A forced answer that outruns its budget goes on."""
    is_cut = is_cut_answer(request.opener or "", reply.text, reply.finish)
    if not is_cut or request.max_tokens >= _LONGEST_FORCED:
        return reply
    return desk.ask_if_possible(replace(request, max_tokens=_LONGEST_FORCED)) or reply


def _ask(request: Request, desk: Desk) -> tuple[Request, Reply | Refusal]:
    """The reply that counts, and its request. An empty box is asked for again without the box."""
    reply = desk.ask(request)
    if request.opener is None or isinstance(reply, Refusal):
        return request, reply
    if leaves_box_empty(request.opener, reply.text) and (opener := without_box(request.opener)):
        # The answer may stand on a later line, so no newline can stop this request.
        unboxed = replace(request, opener=opener, decoding=Decoding())
        if again := desk.ask_if_possible(unboxed):
            # A line that outruns the budget is rambling, and is not worth continuing.
            line = first_line(again.text)
            return unboxed, replace(again, text=line, finish="stop") if line else again
    return request, _continued(request, reply, desk)


def _without_trace(response: Response, reply: Reply) -> Response:
    """What the server did send is not the reasoning, so there is nothing to measure."""
    visible = reply.format.split(reply.text, reply.opens_trace).reply or ""
    note = "; ".join(filter(None, (response.note, f"no trace: {reply.hidden}")))
    blank: dict[str, Any] = {"trace": "", "trace_words": None, "looping": False}
    return replace(response, reply=visible, hidden_trace=True, note=note, **blank)


def _refused(trial: Trial, model: str, refusal: Refusal) -> Response:
    if refusal.status == "missing":
        return _blank(trial, model, refusal.note, missing=True)
    return replace(_blank(trial, model, refusal.note), status=refusal.status)


def respond(trial: Trial, desk: Desk, languages: Mapping[str, Language]) -> Response:
    """Raises Pending while the store lacks a completion that the trial needs."""
    model, request = desk.model.name, trial.request
    if request is None:
        return _blank(trial, model, trial.note)
    request, reply = _ask(request, desk)
    if isinstance(reply, Refusal):
        return _refused(trial, model, reply)
    item = trial.item
    expected = Expected(item.kind, (languages[item.language], languages["en"]), item.choices)
    reading = _read(trial, request, reply, expected)
    forced, forced_completion, note = trial.parent_truncated, "", trial.note
    is_cut = reading.status == "truncated"
    if closing := trial.closing if is_cut else trial.ending:
        closing, ending = _ask(replace(closing, trace=reading.trace), desk)
        if isinstance(ending, Refusal):
            note = f"no answer could be forced: {ending.note}"
            if not is_cut:
                return _refused(trial, model, replace(ending, note=note))
        else:
            reading = _read(trial, closing, ending, expected)
            forced, forced_completion = forced or is_cut, ending.completion
    cut_answer = reading.status == "truncated" and bool(
        request.opener is not None or forced_completion
    )
    if cut_answer:
        note = "; ".join(filter(None, (note, "the forced answer did not end")))
    response = _blank(
        trial,
        model,
        note,
        completion=reply.completion,
        forced_completion=forced_completion,
        forced=forced,
        cut_answer=cut_answer,
        prompt_tokens=reply.prompt_tokens,
        completion_tokens=reply.completion_tokens,
        budget=reply.budget,
        refused_settings=reply.refused_settings,
    )
    response = scored(response, replace(reading, status="truncated") if forced else reading)
    return _without_trace(response, reply) if reply.hidden else response


def request_completions(trial: Trial, desk: Desk, languages: Mapping[str, Language]) -> None:
    """Raise Pending as `respond` does, without reading a reply on which nothing else depends."""
    reply = trial.request and _ask(trial.request, desk)[1]
    may_be_cut = isinstance(reply, Reply) and reply.finish == "length"
    if trial.ending or (trial.closing and may_be_cut):
        respond(trial, desk, languages)
