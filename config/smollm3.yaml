# yaml-language-server: $schema=schemas/config.json
# A real reasoning model with no GPU. It takes about an hour on a CPU, and under 9 GB of memory.
# Four items show what the studies do, and are too few for a finding.
name: smollm3
seed: 0
models:
  smollm3: {model: HuggingFaceTB/SmolLM3-3B, engine: transformers}
datasets:
  easy: {catalogue: quickstart-easy}
sampling: {temperature: 0.6, top_p: 0.95, max_tokens: 1400}
studies:
  necessity: {}
  cues: {noise_floor: false}
  interchange: {languages: [en, de], methods: [base_sub]}
  truncation: {}
  injection: {}
