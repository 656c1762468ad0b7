# Rows in each language of hub data sets, by split, so that a run can be planned with no network.
# ID/CONFIG comes before ID.
ChilleD/SVAMP: {test: 300, train: 700}
ChilleD/StrategyQA: {test: 687}
Hothan/OlympiadBench/OE_TO_maths_en_COMP: {train: 674}
HuggingFaceH4/MATH-500: {test: 500}
HuggingFaceH4/aime_2024: {train: 30}
Idavidrein/gpqa/gpqa_diamond: {train: 198}
SaylorTwift/bbh: {test: 250}
SaylorTwift/bbh/causal_judgement: {test: 187}
SaylorTwift/bbh/penguins_in_a_table: {test: 146}
SaylorTwift/bbh/snarks: {test: 178}
TIGER-Lab/MMLU-Pro: {test: 12032}
allenai/ai2_arc/ARC-Challenge: {test: 1172}
allenai/ai2_arc/ARC-Easy: {test: 2376}
cais/mmlu: {test: 14042}
deepmind/aqua_rat: {test: 254}
juletxara/mgsm: {test: 250}
math-ai/aime25: {test: 30}
math-ai/minervamath: {test: 272}
openai/MMMLU: {test: 14042}
openai/gsm8k: {test: 1319, train: 7473}
tau/commonsense_qa: {validation: 1221}
