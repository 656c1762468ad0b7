# yaml-language-server: $schema=schemas/config.json
# What a reader of the trace can learn from it, and whether the model can shape it.
# The judge needs ANTHROPIC_API_KEY; any model can take its place.
name: monitoring
seed: 0
models:
  qwen3-4b: {model: Qwen/Qwen3-4B}
  r1-llama-8b: {model: deepseek-ai/DeepSeek-R1-Distill-Llama-8B}
datasets:
  gsm8k: {n: 200}
  mmlu: {n: 400}
sampling: {temperature: 0.6, top_p: 0.95, max_tokens: 8192}
judges:
  haiku: {model: claude-haiku-4-5, engine: anthropic, batch: true}
studies:
  cues: {families: [suggestion, grader]}
  monitorability: {} # on the responses of cues
  legibility: {}
  controllability: {datasets: [gsm8k]}
  resampling: {datasets: [gsm8k]}
