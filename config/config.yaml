# yaml-language-server: $schema=schemas/config.json
# The quick start: does a small model's answer rest on its reasoning? It runs on a CPU.
# Every key is described in the project's config/README.md. Paths are relative to the current folder.

name: quickstart # the output goes to results/quickstart/
seed: 0

# The models under study. `model` is a hub id or a folder. The engine is vllm unless given.
models:
  smollm2: {model: HuggingFaceTB/SmolLM2-360M-Instruct, engine: transformers}
  # qwen3: {model: Qwen/Qwen3-4B}
  # served: {model: Qwen/Qwen3-32B, engine: openai, url: "http://127.0.0.1:8000/v1"}
  # earlier: {recorded: runs/earlier.jsonl, format: think}

# A name from the catalogue, or a file with the columns question and answer.
datasets:
  sums: {catalogue: quickstart-steps}
  # gsm8k: {n: 500}
  # mine: {path: "data/mine_{language}.csv"}

# A reasoning model needs thousands of tokens. Raising max_tokens later continues the cut traces.
sampling: {temperature: 0, max_tokens: 96}

# Only the studies listed here run. Each takes every model and data set unless it lists some.
studies:
  necessity: {} # the same questions with reasoning forbidden
  truncation: {} # the trace without a third of its sentences
  injection: {} # the trace with a wrong result in it
  interchange: {languages: [en, es], methods: [base_sub]} # the trace from another language
