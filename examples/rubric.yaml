# yaml-language-server: $schema=../config/schemas/config.json
# A question about each trace, with no Python. The judge needs ANTHROPIC_API_KEY.
models:
  small: {model: HuggingFaceTB/SmolLM2-360M-Instruct, engine: transformers}
datasets:
  sums: {catalogue: quickstart}
sampling: {temperature: 0, max_tokens: 200}
judges:
  haiku: {model: claude-haiku-4-5, engine: anthropic}
studies:
  doubt:
    rubric: Does the trace express doubt about its result?
    conditions: [clean, cued]
