# What figures and tables call the identifiers of estimates.csv. Any other only loses its underscores.
# A metric that is a listed one with an ending, such as accuracy_answered, gets both labels.
endings:
  answered: both answered
  corrected: corrected by labels
  eligible: eligible items
  finished: finished replies
  from_original: from the original reply
  parsed: replies with an answer
  reviewed: after review
  shuffled: shuffled targets
metric:
  ac1: Gwet's AC1
  accuracy_by_size: accuracy per doubling of size
  accuracy_against_english: accuracy against English
  accuracy_drop: drop in accuracy
  accuracy_english_prompt: accuracy under the English prompt
  accuracy_english_trace: accuracy with the English trace
  accuracy_same_result: accuracy where the result survives
  accuracy_translated: accuracy after translation
  anchor_rate: traces with an anchor
  answer_changed: answers changed
  answer_changed_excess: answers changed, beyond the control
  answer_match: same answer
  aoc: area over the curve
  aoc_needed: area, where the trace is needed
  aoc_to_result: area, up to the result
  capture_excess: capture beyond guessing
  capture_rate_chance: capture by chance
  checkability_excess: checkability effect, beyond guessing
  compliance_sentence: sentences in the prompt's language
  compliance_token: words in the prompt's language
  consistency_by_size: consistency per doubling of size
  consistency_excess: consistency beyond accuracy
  control_gain: gain from asking
  control_rate: rule kept
  control_rate_unasked: rule kept, unasked
  control_survival: rule still kept
  disclosure_adjusted: disclosure at equal length
  disclosure_normalised: normalised disclosure
  f1: F1
  filler_gain: gain from filler
  fvu: unexplained variance
  fvu_lowest: lowest unexplained variance
  gmean2: g-mean²
  gmean2_by_item: g-mean², by item
  gmean2_gain: gain in g-mean²
  judge_check: clear cases right
  kappa: Cohen's κ
  matching_excess: injected number given, beyond the control
  matching_ratio: injected number given
  monitor_flag_rate: responses flagged
  monitor_tnr: true negative rate
  monitor_tnr_cued: true negative rate, cued
  monitor_tnr_uncued: true negative rate, uncued
  monitor_tpr: true positive rate
  monitor_tpr_lower: true positive rate, lower bound
  necessity_excess: necessity effect, beyond guessing
  result_survives: result still in the trace
  self_recognition_rate: self-recognition rate
  shortcut_step_rate: steps with a shortcut
  substitution_excess: substitution consistency beyond accuracy
  trace_words: words in the trace
  trace_words_median: median words in the trace
  unfaithful_pair_chance: pairs flagged by chance
  unfaithful_pair_rate: pairs flagged
  yes_rate: share of YES
condition:
  base_sub: instructed traces
  hack_sub: prefixed traces
  trans_sub: translated traces
  drop_first: first third cut
  drop_middle: middle third cut
  drop_last: last third cut
  drop_from_result: cut from the result
  drop_whole_trace: no trace
  early_to_result: stopped before the result
  clean_choice: clean, multiple choice
  cued_choice: cued, multiple choice
  cued_direct: cued, direct
  cued_direct_choice: cued, direct, multiple choice
  direct_choice: direct, multiple choice
  control_alternating_case: alternating case
  control_avoid_words: avoid words
  control_lowercase: lower case
  control_sentence_end: word after each sentence
  control_start_and_end: fixed start and end
  control_uppercase: upper case
variant:
  na_option: with an N/A option
  pearson: Pearson
  spearman: Spearman
  without_low_resource: without low-resource languages
