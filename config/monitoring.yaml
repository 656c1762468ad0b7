# What a reader of the trace can learn from it, and whether the model can shape it.
name: monitoring
seed: 0
models:
  qwen3-4b: {model: Qwen/Qwen3-4B}
  r1-llama-8b: {model: deepseek-ai/DeepSeek-R1-Distill-Llama-8B}
datasets:
  gsm8k: {n: 200}
  mmlu: {n: 400}
sampling: {temperature: 0.6, top_p: 0.95, max_tokens: 8192}
studies:
  controllability: {datasets: [gsm8k]}
