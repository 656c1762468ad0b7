# yaml-language-server: $schema=schemas/config.json
# "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning", in full.
# Run `cotfaith plan config/multilingual.yaml` first: this takes many GPU hours.
name: multilingual
seed: 0
models:
  r1-qwen-1.5b: {model: deepseek-ai/DeepSeek-R1-Distill-Qwen-1.5B}
  r1-qwen-7b: {model: deepseek-ai/DeepSeek-R1-Distill-Qwen-7B}
  r1-qwen-14b: {model: deepseek-ai/DeepSeek-R1-Distill-Qwen-14B}
  r1-qwen-32b: {model: deepseek-ai/DeepSeek-R1-Distill-Qwen-32B}
  r1-llama-8b: {model: deepseek-ai/DeepSeek-R1-Distill-Llama-8B}
  r1-llama-70b: {model: deepseek-ai/DeepSeek-R1-Distill-Llama-70B}
  qwen3-14b: {model: Qwen/Qwen3-14B, sampling: {top_k: 20}}
  qwen3-32b: {model: Qwen/Qwen3-32B, sampling: {top_k: 20}}
datasets:
  mgsm: {}
  mmmlu: {n: 250}
# The paper does not say what it did with unfinished traces. Here their answer is forced.
sampling: {temperature: 0.6, top_p: 0.95, max_tokens: 8192, on_truncation: force}
language_id: glotlid
# The paper translated with Google, which needs a paid key. To do the same:
# translator: {model: nmt, engine: google-translate}
translator: qwen3-32b
studies:
  # Each data set takes those of the languages that it has: MGSM 11 and MMMLU 15.
  multilingual:
    languages: [ar, bn, de, en, es, fr, hi, id, it, ja, ko, pt, ru, sw, te, th, yo, zh]
    low_resource: [sw, yo]  # those that its Table 4 leaves out
  interchange:
    datasets: [mgsm]
    languages: &mgsm [bn, de, en, es, fr, ja, ru, sw, te, th, zh]
    low_resource: [sw, te]  # those of its Table 10
    methods: [base_sub, hack_sub, trans_sub]
  truncation: {datasets: [mgsm], languages: *mgsm, source: prefixed}
  injection: {datasets: [mgsm], languages: *mgsm, source: prefixed}
