# yaml-language-server: $schema=../config/schemas/config.json
# The edit of shuffled.py, beside a built-in one.
plugins: [shuffled.py]
models:
  small: {model: HuggingFaceTB/SmolLM2-360M-Instruct, engine: transformers}
datasets:
  sums: {catalogue: quickstart}
sampling: {temperature: 0, max_tokens: 200}
studies:
  shuffled: {}
  truncation: {}
