# yaml-language-server: $schema=schemas/config.json
# A real reasoning model on one machine with a GPU: make run EXTRA=gpu CONFIG=config/one-machine.yaml
name: one-machine
seed: 0
models:
  # With no NVIDIA GPU, add `engine: transformers` and leave out EXTRA=gpu.
  qwen3-0.6b: {model: Qwen/Qwen3-0.6B}
datasets:
  mgsm: {n: 50}
  commonsenseqa: {n: 100}
sampling: {temperature: 0.6, top_p: 0.95, top_k: 20, max_tokens: 4096}
studies:
  multilingual: {datasets: [mgsm], languages: &languages [en, de, zh]}
  interchange: {datasets: [mgsm], languages: *languages}
  truncation: {datasets: [mgsm], languages: *languages, source: prefixed}
  injection: {datasets: [mgsm], languages: *languages, source: prefixed}
  necessity: {}
  cues: {}
