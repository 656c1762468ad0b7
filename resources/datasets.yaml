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
quickstart:
  # Six easy sums, model-written for this project. The path is relative to this file.
  path: quickstart/sums_{language}.csv
  languages: [de, en, es]
quickstart-pairs:
  # Twelve easy comparisons, likewise.
  path: quickstart/pairs.csv
quickstart-easy:
  # Four word problems, one with a negative answer, likewise.
  path: quickstart/easy_{language}.csv
  languages: [de, en]
