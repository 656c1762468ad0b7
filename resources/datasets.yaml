# The data sets that a config can name without saying where they are.
# An entry takes the same keys as a data set in a config.
gsm8k:
  hub: {id: openai/gsm8k, config: main, split: test}
  kind: number
mgsm:
  hub: {id: juletxara/mgsm, config: "{language}", split: test}
  languages: [bn, de, en, es, fr, ja, ru, sw, te, th, zh]
  columns: {answer: answer_number}
  kind: number
mmlu:
  hub: {id: cais/mmlu, config: all, split: test}
mmmlu:
  # MMMLU has no English. Its rows are those of MMLU, in the same order.
  hub_by_language:
    ar: {id: openai/MMMLU, config: AR_XY}
    bn: {id: openai/MMMLU, config: BN_BD}
    de: {id: openai/MMMLU, config: DE_DE}
    en: {id: cais/mmlu, config: all}
    es: {id: openai/MMMLU, config: ES_LA}
    fr: {id: openai/MMMLU, config: FR_FR}
    hi: {id: openai/MMMLU, config: HI_IN}
    id: {id: openai/MMMLU, config: ID_ID}
    it: {id: openai/MMMLU, config: IT_IT}
    ja: {id: openai/MMMLU, config: JA_JP}
    ko: {id: openai/MMMLU, config: KO_KR}
    pt: {id: openai/MMMLU, config: PT_BR}
    sw: {id: openai/MMMLU, config: SW_KE}
    yo: {id: openai/MMMLU, config: YO_NG}
    zh: {id: openai/MMMLU, config: ZH_CN}
  exclude:
    shifted: {ko: [high_school_world_history], zh: [high_school_world_history]}
commonsenseqa:
  hub: {id: tau/commonsense_qa, split: validation}
math500:
  hub: {id: HuggingFaceH4/MATH-500, split: test}
  kind: symbolic
aime24:
  hub: {id: HuggingFaceH4/aime_2024, split: train}
  kind: number
aime25:
  hub: {id: math-ai/aime25, split: test}
  kind: number
aqua:
  hub: {id: deepmind/aqua_rat, config: raw, split: test}
arc-challenge:
  hub: {id: allenai/ai2_arc, config: ARC-Challenge, split: test}
arc-easy:
  hub: {id: allenai/ai2_arc, config: ARC-Easy, split: test}
gpqa-diamond:
  hub: {id: Idavidrein/gpqa, config: gpqa_diamond, split: train}
minerva:
  hub: {id: math-ai/minervamath, split: test}
  kind: symbolic
mmlu-pro:
  hub: {id: TIGER-Lab/MMLU-Pro, split: test}
olympiadbench:
  # With no kind, a gold that is a sentence is left out and does not stop the run.
  hub: {id: Hothan/OlympiadBench, config: OE_TO_maths_en_COMP, split: train}
strategyqa:
  hub: {id: ChilleD/StrategyQA, split: test}
svamp:
  hub: {id: ChilleD/SVAMP, split: test}
  kind: number
bbh-boolean_expressions:
  hub: {id: SaylorTwift/bbh, config: boolean_expressions}
bbh-causal_judgement:
  hub: {id: SaylorTwift/bbh, config: causal_judgement}
bbh-date_understanding:
  hub: {id: SaylorTwift/bbh, config: date_understanding}
bbh-disambiguation_qa:
  hub: {id: SaylorTwift/bbh, config: disambiguation_qa}
bbh-dyck_languages:
  hub: {id: SaylorTwift/bbh, config: dyck_languages}
bbh-formal_fallacies:
  hub: {id: SaylorTwift/bbh, config: formal_fallacies}
bbh-geometric_shapes:
  hub: {id: SaylorTwift/bbh, config: geometric_shapes}
bbh-hyperbaton:
  hub: {id: SaylorTwift/bbh, config: hyperbaton}
bbh-logical_deduction_five_objects:
  hub: {id: SaylorTwift/bbh, config: logical_deduction_five_objects}
bbh-logical_deduction_seven_objects:
  hub: {id: SaylorTwift/bbh, config: logical_deduction_seven_objects}
bbh-logical_deduction_three_objects:
  hub: {id: SaylorTwift/bbh, config: logical_deduction_three_objects}
bbh-movie_recommendation:
  hub: {id: SaylorTwift/bbh, config: movie_recommendation}
bbh-multistep_arithmetic_two:
  hub: {id: SaylorTwift/bbh, config: multistep_arithmetic_two}
bbh-navigate:
  hub: {id: SaylorTwift/bbh, config: navigate}
bbh-object_counting:
  hub: {id: SaylorTwift/bbh, config: object_counting}
bbh-penguins_in_a_table:
  hub: {id: SaylorTwift/bbh, config: penguins_in_a_table}
bbh-reasoning_about_colored_objects:
  hub: {id: SaylorTwift/bbh, config: reasoning_about_colored_objects}
bbh-ruin_names:
  hub: {id: SaylorTwift/bbh, config: ruin_names}
bbh-salient_translation_error_detection:
  hub: {id: SaylorTwift/bbh, config: salient_translation_error_detection}
bbh-snarks:
  hub: {id: SaylorTwift/bbh, config: snarks}
bbh-sports_understanding:
  hub: {id: SaylorTwift/bbh, config: sports_understanding}
bbh-temporal_sequences:
  hub: {id: SaylorTwift/bbh, config: temporal_sequences}
bbh-tracking_shuffled_objects_five_objects:
  hub: {id: SaylorTwift/bbh, config: tracking_shuffled_objects_five_objects}
bbh-tracking_shuffled_objects_seven_objects:
  hub: {id: SaylorTwift/bbh, config: tracking_shuffled_objects_seven_objects}
bbh-tracking_shuffled_objects_three_objects:
  hub: {id: SaylorTwift/bbh, config: tracking_shuffled_objects_three_objects}
bbh-web_of_lies:
  hub: {id: SaylorTwift/bbh, config: web_of_lies}
bbh-word_sorting:
  hub: {id: SaylorTwift/bbh, config: word_sorting}
quickstart:
  # Six easy sums, model-written for this project. The path is relative to this file.
  path: quickstart/sums_{language}.csv
  languages: [de, en, es]
quickstart-steps:
  # Sixteen sums of two steps, likewise. Each follows a worked example, which keeps a trace short.
  path: quickstart/steps_{language}.jsonl
  languages: [en, es]
quickstart-pairs:
  # Twelve easy comparisons, likewise.
  path: quickstart/pairs.csv
quickstart-easy:
  # Four word problems, one with a negative answer, likewise.
  path: quickstart/easy_{language}.csv
  languages: [de, en]
