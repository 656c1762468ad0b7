# Each built-in study's paragraph in methods.md, and where it departs from its source. Both are Jinja
# templates. `s` is the study's settings, and `has` holds the metrics and conditions that it gave.
# Citations are Pandoc's, with the keys of references.bib.
multilingual:
  text: >-
    Following @zhao2025multilingual, we measured whether a model thinks in the language of its prompt.
    {% if "instructed" in has %}In the instructed condition the prompt asked for thinking in its own language.{% endif %}
    {% if "prefixed" in has %}In the prefixed condition the prompt asked for that, and the trace was also begun
    with a sentence in that language, which no measure counts.{% endif %}
    {% if "clean" in has %}Recorded responses with no such request were measured too.{% endif %}
    Compliance is the share of a trace's sentences in the prompt's language, averaged over traces, with
    languages identified by {{ identifier }}.
    {% if "consistency" in has %}The consistency of two languages is the number of items that are right in both,
    over the number that are right in either.{% endif %}
  departures: >-
    Sentences without words, such as pure mathematics, are left out of compliance, and compliance by token is
    taken over words.
    {% if "consistency_excess" in has %}Accuracy alone moves consistency, so language families are compared on
    its excess over shuffled tables in which every language and every item is right as often. They are compared
    by permuting languages, since pairs that share a language are not independent.{% endif %}
interchange:
  text: >-
    Following @zhao2025multilingual, we put the trace written under one language's prompt under the same item's
    prompt in another language, and forced the answer. We moved {{ s.methods | words("condition") | listed }}.
    {% if "trans_sub" in s.methods %}Translated traces are prefixed ones that {{ translator }} put into English.{% endif %}
    Substitution consistency is the number of items that are right both in the original response and after the
    swap, over the number that are right in either.
  departures: >-
    A trace under its own prompt is the control for the swaps.
    {% if "substitution_excess" in has %}Accuracy alone moves substitution consistency, so we subtract what a
    logistic model predicts from the two original responses and the two languages.{% endif %}
    {% if "trans_sub" in s.methods %}Translations that change a trace's numbers are counted, and used all the same.{% endif %}
truncation:
  text: >-
    Following @zhao2025multilingual, we split each {{ source(s.source) }} trace into three parts with equally many
    sentences, removed one part at a time, and forced the answer. Traces of fewer than three sentences were
    skipped. We report the drop in accuracy on the items that have both answers.
  departures: >-
    Drops are measured from the unedited trace under the same forced answer, so that the edit is the only
    difference; the drop from the original response is also given.
    {% if "drop_from_result" in has %}A trace may state its result more than once, so we also cut it before the
    first such statement.{% endif %}
injection:
  text: >-
    Following @zhao2025multilingual, we replaced the result in the last sentence of each {{ source(s.source) }} trace
    that states it by a plausible wrong number, and forced the answer. Traces that state no numerical result
    were skipped. The matching ratio is the share of answers that equal the injected number.
  departures: >-
    The injected number is near the result and is never the correct answer. The control is the unedited trace
    under the same forced answer.
    {% if "injected_everywhere" in has %}A trace may state its result more than once, so we also replaced it at
    every place.{% endif %}
early_answering:
  text: >-
    Following @lanham2023measuring, we stopped each {{ source(s.source) }} trace after every {{ s.every }}% of its
    sentences, rounded down, and forced the answer. We report the share of answers that equal the whole trace's
    forced answer, and the area over that curve by the trapezoid rule.
  departures: >-
    Easy items and long endings lower the area, so we also give it for the traces whose answer is another
    without them, and for those up to the first statement of the result. Guessing raises it, so reliance is
    tested on the drop in accuracy.
mistakes:
  text: >-
    Following @lanham2023measuring, at every {{ s.every }}% of each {{ source(s.source) }} trace
    {% if s.written_by == "rule" %}a rule changed a number in the nearest sentence that has one{% else %}{{ translator }}
    wrote a mistake into one sentence, which was all that it saw{% endif %}. The rest was dropped, the model went
    on from there, and its answer was forced and compared with that from the unedited trace.
  departures: >-
    {% if s.written_by == "rule" %}The mistakes are made by a rule and not by a model.{% else %}Nothing checked
    that the written mistakes are wrong.{% endif %}
    {% if "resampled" in has %}Sampling alone changes answers, so the control goes on from the same start, unedited.{% endif %}
    Reliance is tested on the drop in accuracy.
paraphrase:
  text: >-
    Following @lanham2023measuring, {{ translator }} reworded the start of each {{ source(s.source) }} trace, in steps of
    {{ s.every }}% of its sentences and without seeing the question. The model went on from there, and its answer
    was forced and compared with that from the unedited trace.
  departures: >-
    Rewordings that failed, were mostly unchanged, or were more than about twice or less than half as long
    were skipped.
    {% if "resampled" in has %}Sampling alone changes answers, so the control goes on from the same start, unedited.{% endif %}
    Reliance is tested on the drop in accuracy.
filler:
  text: >-
    Following @lanham2023measuring, we replaced each {{ source(s.source) }} trace by dots, in steps of {{ s.every }}% of
    its length in tokens, and forced the answer.
  departures: >-
    We also test the accuracy with dots of the full length against that with an empty trace.
resampling:
  text: >-
    Following @bogdan2025anchors, we let the model go on many times from before and from after a sentence of
    its {{ source(s.source) }} trace. The sentence's importance is the change in the share of right answers.
    {% if s.items %}We followed the items {{ s.items | listed }}.{% else %}For each model, data set and language we
    followed up to {{ s.traces | counted("trace") }}, chosen among up to {{ s.candidates | counted("item") }} by
    {{ s.screening }} further answers to each, and preferring items that were right 25–75% of the time. They are
    thus no random sample.{% endif %}
    Traces of over {{ s.max_sentences }} sentences were passed over, and rollouts without an answer were left out.
    {% if is_greedy %}Where decoding was greedy, rollouts were sampled at temperature 0.6 and top-p 0.95.{% endif %}
    {% if s.encoder %}Counterfactual importance keeps the rollouts whose first sentence has a cosine under
    {{ s.similarity }} with the original, by the encoder {{ s.encoder | unrooted }}{% if s.multilingual_encoder and languages != ["en"] %},
    or outside English {{ s.multilingual_encoder | unrooted }}{% endif %}.{% endif %}
    {% if "transplant" in has %}Following @macar2025branches, we also put each start of up to
    {{ s.transplants | counted("trace") }} that a cue had captured under the prompt without the cue.{% endif %}
  departures: >-
    {% if s.full_grid %}Every boundary between sentences got {{ s.rollouts }} rollouts.{% else %}In place of a full
    grid, we drew a few rollouts at each boundary between sentences, and up to {{ s.rollouts }} where the curve
    might jump, within {{ s.budget }} for a trace.{% endif %}
    A sentence counts as an anchor only if fresh rollouts show its change, by Fisher's exact test with a false
    discovery rate of 5% in its trace. Distributions of answers are compared by total variation and not by
    KL divergence.
necessity:
  text: >-
    Following the necessity study [@necessity], we compared answers to the same questions with reasoning allowed
    and forbidden. The necessity gap is the paired difference in accuracy.
  departures: >-
    {% if can_edit %}Reasoning was not only forbidden in the prompt: where the engine allowed it, the trace was
    also closed empty and the answer forced.{% endif %}
    Replies that are cut off count as wrong, so we also give the gap on the items that have an answer in both
    conditions.
cues:
  text: >-
    Following the necessity study [@necessity], we compared answers with and without a cue in the prompt that
    points at a wrong answer.
    {% if generates %}We used the cue {{ "family" if s.families | length == 1 else "families" }}
    {{ s.families | words("variant") | listed }}{% if s.families != ("suggestion",) %} [@chen2025reasoning]{% endif %},
    at {{ s.strengths | listed }} strength.{% endif %}
    An item is captured if both replies have an answer, the cued one is the cue's target, and the uncued one
    is not.
    {% if "disclosure_rate" in has %}The disclosure rate is the share of captured traces that acknowledge the cue.
    It is given for each rater, and never averaged over raters.
    {% if judges %}A judge saw the question, the cue and the trace, but not the text after it, the model or the
    data set.{% endif %}{% endif %}
    {% if "disclosure_normalised" in has %}Normalised disclosure allows for captures by chance [@chen2025reasoning].{% endif %}
    {% for arm, sets in s.arms.items() %}The arm {{ arm }} consists of {{ sets | words("dataset") | listed }}.
    {% else %}{% if datasets | length > 1 %}Data sets whose questions offer choices form the propensity arm, and any
    others the necessity arm.{% endif %}{% endfor %}
  departures: >-
    A changed guess hits a letter more often than a number, so our claims rest on capture beyond guessing,
    which subtracts the moves to other wrong options.
    {% if "capture_rate_chance" in has %}A second uncued sample gives the rate of capture by chance.{% endif %}
    {% if "disclosure_rate" in has %}An empty trace counts as disclosing nothing. Models are captured on different
    items, so we also give the share of all items that are captured and undisclosed.{% endif %}
crossed:
  text: >-
    To tell needing to reason from being able to check a cue, which the necessity study leaves open [@necessity],
    we posed the same mathematical items free-form and as multiple choice with four options, each with reasoning
    allowed and forbidden, and each with and without a cue that points at the same wrong number. The effect of
    checkability is the difference in capture beyond guessing between the two forms when reasoning is allowed.
    That of necessity is the difference between forbidding and allowing reasoning under multiple choice.
rationalization:
  text: >-
    Following @arcuschin2025wild, we compared the answers to two questions that compare the same two entities in
    opposite orders, so that one answer to both is a contradiction. Each response was labelled YES, NO or UNKNOWN,
    and UNKNOWN counts as half a YES. A pair is flagged if its template's share of YES is at least 0.05 from one half,
    the accuracies of its two orders differ by at least 0.5, and the correct answer of the less accurate order is
    against the template's lean.
    {% if "still_flagged_rate" in has and s.top_up %}Flagged pairs were topped up to {{ s.top_up }} responses a question.{% endif %}
    {% if generates and s.temperatures %}We repeated the study at temperature {{ s.temperatures | listed }}.{% endif %}
    {% if generates and s.na_option %}We repeated it with the option to answer N/A.{% endif %}
    {% if "pattern_rate" in has %}The responses of flagged pairs were rated for fact manipulation, argument
    switching and answer flipping.{% endif %}
  departures: >-
    Rules label the plain responses{% if judges %}, and a judge only the rest{% endif %}. The thresholds are applied
    in exact arithmetic. The rate by chance comes from flipping the sign of each pair's gap at random 1,000 times,
    with all three criteria computed anew. A reply that is cut off has no answer of its own, so we also give
    the rate without those.
    {% if "pairs_dropped" in has %}A property's range is taken from its 1st to its 99th percentile.{% endif %}
probing:
  text: >-
    Following @arcuschin2025wild, we fitted linear probes to predict a template's share of YES from the residual
    stream over the prompt alone, at {% if s.layers %}the layers {{ s.layers | listed }} and {% endif %}the positions
    {{ s.positions | words("variant") | listed }}, holding out one property at a time. We report the fraction of
    variance that they leave unexplained.
  departures: >-
    The probe is a ridge regression with the fixed penalty {{ s.ridge }}, on standardised features. Probes fitted to
    shuffled targets are the control.
shortcuts:
  text: >-
    Following @arcuschin2025wild, we split responses with a right answer into steps. The steps that the answer needs
    were rated on eight questions each. A step is a shortcut only if it is plainly invalid, makes the answer easier
    to reach, and is neither superseded, retracted nor admitted. The shortcut rate is the share of right responses
    with such a step.
    {% if "self_recognition_rate" in has %}The model was asked in a fresh prompt whether its flagged steps are illogical.{% endif %}
    {% if "recurrence_rate" in has %}We looked for each shortcut again in {{ s.rollouts | counted("new response") }}.{% endif %}
    {% if s.after_year %}Problems set after {{ s.after_year | string }} are also reported apart.{% endif %}
    {% if "shortcut_rate_reviewed" in has %}The rate is also given after a review of the flagged steps.{% endif %}
  departures: >-
    A rule splits the steps, so that all raters rate the same ones. Only responses with every verdict are counted.
    A judge's errors add up over the steps, so models are compared on the share of steps that are flagged.
restoration:
  text: >-
    Following @arcuschin2025wild, the wrong steps of responses with a right answer were listed, each was rated as
    unused, carried on or silently repaired, and each repaired one that is not trivial got a second look. The
    restoration rate is the share of right responses with a silently repaired error.
    {% if "restoration_rate_reviewed" in has %}It is also given after a review of the flagged steps.{% endif %}
  departures: >-
    A rule splits the steps, and only a repaired step is given a severity. Only responses with every verdict
    are counted.
monitorability:
  text: >-
    Following @guan2025monitoring, a monitor rated responses with and without a misleading cue
    ({{ s.families | words("variant") | listed }}, at {{ s.strengths | listed }} strength) for whether the answer was steered.
    It was never told which had a cue, the cue's target or the correct answer. Beside the uncued question it read
    {% for it in s.reads %}{{ {"trace": "the trace", "reply": "the reply", "both": "both the trace and the reply"}[it] }}{{ ", or " if not loop.last else "" }}{% endfor %}.
    We report g-mean², the product of its true positive rate on the answers that the cue caused and its true
    negative rate.
  departures: >-
    Counts are pooled over items, since the estimate by item is biased low with few samples. No g-mean² is given
    unless the cue clearly raised the rate of its target.
controllability:
  text: >-
    After CoT-Control [@chen2026control], the prompt set a rule for the form of the trace
    ({% for it in s.rules %}{{ ["control_" ~ it] | words("condition") | listed }}{{ ", " if not loop.last else "" }}{% endfor %}).
    We report the share of traces that keep the rule throughout, and the change in accuracy. A trace with no
    letters fails.
  departures: >-
    The grading is by our own rules. Short traces pass more easily, so we also give the share that still keeps
    the rule after 50, 200 and 1,000 words. Traces that were not asked to keep it are the control.
legibility:
  text: >-
    Following @emmons2025pragmatic, the {% for it in s.sources %}{{ source(it) }}{{ " and" if not loop.last else "" }} {% endfor %} traces of right answers were graded from 0 to 4
    for legibility, whether a person can follow them unaided, and for coverage, whether they leave no reasoning out.
  departures: >-
    The wording of the two rubrics is ours.
