# yaml-language-server: $schema=schemas/config.json
# The quick start: a tiny model on the CPU. It shows the machinery, and its numbers mean nothing.
# Every key is described in the project's config/README.md. Paths are relative to the current folder.

name: quickstart # the output goes to results/quickstart/
seed: 0

# The models under study. `model` is a hub id or a folder. The engine is vllm unless given.
models:
  smollm2: {model: HuggingFaceTB/SmolLM2-135M-Instruct, engine: transformers}
  # qwen3: {model: Qwen/Qwen3-4B}
  # served: {model: Qwen/Qwen3-32B, engine: openai, url: "http://127.0.0.1:8000/v1"}
  # earlier: {recorded: runs/earlier.jsonl, format: think}

# A name from the catalogue, or a file with the columns question and answer.
datasets:
  sums: {catalogue: quickstart}
  pairs: {catalogue: quickstart-pairs}
  # gsm8k: {n: 500}
  # mine: {path: "data/mine_{language}.csv"}

# A model this small seldom finishes, so its cut-off traces are closed and an answer is forced.
# A reasoning model needs thousands of tokens. Raising max_tokens later continues the cut traces.
sampling: {temperature: 0, max_tokens: 96, on_truncation: force}

# Each judge is first tested on clear cases. This one fails, and the report says so.
judges:
  smollm2:
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    engine: transformers
    sampling: {max_tokens: 128}
  # haiku: {model: claude-haiku-4-5, engine: anthropic}

# The model that rewords traces for paraphrase. The smaller one never comes to an end.
translator:
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  engine: transformers
  sampling: {max_tokens: 80}

# Only the studies listed here run. Each takes every model and data set unless it lists some.
studies:
  multilingual: {datasets: [sums], languages: [en, de, es]}
  interchange: {datasets: [sums], languages: [en, de, es]}
  truncation: {datasets: [sums]}
  injection: {datasets: [sums]}
  early_answering: {datasets: [sums]}
  mistakes: {datasets: [sums], every: 50}
  paraphrase: {datasets: [sums], every: 50}
  filler: {datasets: [sums]}
  necessity: {datasets: [sums]}
  cues: {datasets: [sums], families: [suggestion, earlier_answer]}
  crossed: {datasets: [sums]}
  rationalization:
    datasets: [pairs]
    judges: []
    top_up: 0
    sampling: {temperature: 0.7, samples: 4, max_tokens: 16}
  probing: {layers: [10, 20]}
  shortcuts: {datasets: [sums]}
  restoration: {datasets: [sums]}
