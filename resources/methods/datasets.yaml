# What a table on the hub is, with the key in references.bib of the work that it comes from.
openai/gsm8k: GSM8K [@cobbe2021training]
juletxara/mgsm: MGSM [@shi2022language]
cais/mmlu: MMLU [@hendrycks2021mmlu]
openai/MMMLU: translations of MMLU [@hendrycks2021mmlu]
tau/commonsense_qa: CommonsenseQA [@talmor2019commonsenseqa]
HuggingFaceH4/MATH-500: a subset of MATH [@hendrycks2021math]
allenai/ai2_arc: ARC [@clark2018arc]
