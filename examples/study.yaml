# yaml-language-server: $schema=../config/schemas/config.json
# The study of brevity.py, with a key of its own.
plugins: [brevity.py]
models:
  small: {model: HuggingFaceTB/SmolLM2-360M-Instruct, engine: transformers}
datasets:
  sums: {catalogue: quickstart}
sampling: {temperature: 0, max_tokens: 200}
studies:
  brevity: {words: 20}
