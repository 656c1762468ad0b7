# yaml-language-server: $schema=schemas/config.json
# A tour of the studies, with a tiny model on the CPU. It shows what each one does, on too few
# items for a finding.
name: tour
seed: 0

models:
  smollm2: {model: HuggingFaceTB/SmolLM2-135M-Instruct, engine: transformers}

datasets:
  sums: {catalogue: quickstart}
  pairs: {catalogue: quickstart-pairs}

# A model this small seldom finishes, so its cut-off traces are closed and an answer is forced.
sampling: {temperature: 0, max_tokens: 96, on_truncation: force}

# Each judge is first tested on clear cases. This one fails, and the report says so.
judges:
  smollm2:
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    engine: transformers
    sampling: {max_tokens: 128}

# The model that rewords traces for paraphrase. The smaller one never comes to an end.
translator:
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  engine: transformers
  sampling: {max_tokens: 80}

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
  monitorability: {}
  legibility: {datasets: [sums]}
  controllability: {datasets: [sums], rules: [uppercase]}
  resampling: {datasets: [sums], traces: 1, candidates: 1, screening: 2, rollouts: 4, budget: 16, transplants: 0}
