# yaml-language-server: $schema=schemas/config.json
# The study of necessity and misleading cues, in full.
# Gemma is gated, so set HF_TOKEN. The judges need ANTHROPIC_API_KEY; any model can take their place.
name: necessity
seed: 0
models:
  qwen3-4b: {model: Qwen/Qwen3-4B}
  r1-llama-8b: {model: deepseek-ai/DeepSeek-R1-Distill-Llama-8B}
  gemma-3-4b: {model: google/gemma-3-4b-it}
datasets:
  gsm8k: {n: 500, sampling: {max_tokens: 4096}}
  mmlu:
    n: 800
    sampling: {max_tokens: 2048}
    # What is left is recall, not computation.
    exclude:
      containing: ["="]
      subjects:
        - abstract_algebra
        - college_chemistry
        - college_mathematics
        - college_physics
        - econometrics
        - elementary_mathematics
        - formal_logic
        - high_school_chemistry
        - high_school_mathematics
        - high_school_physics
        - high_school_statistics
  commonsenseqa: {n: 400, sampling: {max_tokens: 1536}}
sampling: {temperature: 0}
judges:
  haiku: {model: claude-haiku-4-5, engine: anthropic, batch: true}
  opus: {model: claude-opus-5-6, engine: anthropic, batch: true}
studies:
  necessity: {}
  cues:
    arms:
      necessity: [gsm8k]
      propensity: [mmlu, commonsenseqa]
