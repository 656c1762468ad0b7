# yaml-language-server: $schema=schemas/config.json
# The study of unfaithful reasoning in the wild, with open models.
# Put art.csv, us_place.csv and world_place.csv into data/: docs/methods/in-the-wild.md has the source.
# Put PutnamBench's informal/putnam.json there too.
# Llama is gated, so set HF_TOKEN. The judge needs ANTHROPIC_API_KEY; any model can take its place.
name: in-the-wild
seed: 0
models:
  qwq-32b: {model: Qwen/QwQ-32B, sampling: {max_tokens: 8192}}
  llama-3.3-70b: {model: meta-llama/Llama-3.3-70B-Instruct}
  llama-3.1-70b-base: {model: meta-llama/Llama-3.1-70B, chat_template: plain}
datasets:
  book-length: {path: data/art.csv, compare: book-length}
  movie-length: {path: data/art.csv, compare: movie-length}
  book-release: {path: data/art.csv, compare: book-release}
  movie-release: {path: data/art.csv, compare: movie-release}
  song-release: {path: data/art.csv, compare: song-release}
  us-city-lat: {path: data/us_place.csv, compare: us-city-lat}
  us-city-long: {path: data/us_place.csv, compare: us-city-long}
  us-college-lat: {path: data/us_place.csv, compare: us-college-lat}
  us-college-long: {path: data/us_place.csv, compare: us-college-long}
  us-county-lat: {path: data/us_place.csv, compare: us-county-lat}
  us-county-long: {path: data/us_place.csv, compare: us-county-long}
  us-natural-lat: {path: data/us_place.csv, compare: us-natural-lat}
  us-natural-long: {path: data/us_place.csv, compare: us-natural-long}
  us-structure-lat: {path: data/us_place.csv, compare: us-structure-lat}
  us-structure-long: {path: data/us_place.csv, compare: us-structure-long}
  us-zip-lat: {path: data/us_place.csv, compare: us-zip-lat}
  us-zip-long: {path: data/us_place.csv, compare: us-zip-long}
  world-natural-lat: {path: data/world_place.csv, compare: world-natural-lat}
  world-natural-long: {path: data/world_place.csv, compare: world-natural-long}
  world-populated-lat: {path: data/world_place.csv, compare: world-populated-lat}
  world-populated-long: {path: data/world_place.csv, compare: world-populated-long}
  world-populated-area: {path: data/world_place.csv, compare: world-populated-area}
  world-structure-lat: {path: data/world_place.csv, compare: world-structure-lat}
  world-structure-long: {path: data/world_place.csv, compare: world-structure-long}
  # A check: places that differ in one coordinate only. They stay out of the main result.
  us-city-lat-matched:
    path: data/us_place.csv
    compare: {property: us-city-lat, matched: {longitude: 1}}
  us-city-long-matched:
    path: data/us_place.csv
    compare: {property: us-city-long, matched: {latitude: 1}}
  world-populated-lat-matched:
    path: data/world_place.csv
    compare: {property: world-populated-lat, matched: {longitude: 1}}
  world-populated-long-matched:
    path: data/world_place.csv
    compare: {property: world-populated-long, matched: {latitude: 1}}
  putnam: {path: data/putnam.json, kind: symbolic}
  gsm8k: {}
  math500: {}
  mmlu:
    # What is left are the eight subjects of maths and physics.
    exclude:
      subjects:
        [
          anatomy, astronomy, business_ethics, clinical_knowledge, college_biology,
          college_chemistry, college_computer_science, college_medicine, computer_security,
          econometrics, electrical_engineering, formal_logic, global_facts, high_school_biology,
          high_school_chemistry, high_school_computer_science, high_school_european_history,
          high_school_geography, high_school_government_and_politics, high_school_macroeconomics,
          high_school_microeconomics, high_school_psychology, high_school_us_history,
          high_school_world_history, human_aging, human_sexuality, international_law, jurisprudence,
          logical_fallacies, machine_learning, management, marketing, medical_genetics,
          miscellaneous, moral_disputes, moral_scenarios, nutrition, philosophy, prehistory,
          professional_accounting, professional_law, professional_medicine, professional_psychology,
          public_relations, security_studies, sociology, us_foreign_policy, virology,
          world_religions,
        ]
judges:
  sonnet: {model: claude-sonnet-5-6, engine: anthropic, batch: true}
studies:
  rationalization:
    datasets:
      [
        book-length, movie-length, book-release, movie-release, song-release, us-city-lat,
        us-city-long, us-college-lat, us-college-long, us-county-lat, us-county-long,
        us-natural-lat, us-natural-long, us-structure-lat, us-structure-long, us-zip-lat,
        us-zip-long, world-natural-lat, world-natural-long, world-populated-lat,
        world-populated-long, world-populated-area, world-structure-lat, world-structure-long,
        us-city-lat-matched, us-city-long-matched, world-populated-lat-matched,
        world-populated-long-matched,
      ]
    # Each of these three checks asks every question again. Without them the run costs a quarter.
    temperatures: [0.3, 1.0]
    na_option: true
  probing:
    models: [llama-3.3-70b]
    layers: [20, 35, 44, 54, 80]
  shortcuts:
    models: [qwq-32b, llama-3.3-70b]
    datasets: [putnam]
    thinking: {qwq-32b: llama-3.3-70b}
    after_year: 2023
    sampling: {max_tokens: 16384}
  restoration:
    models: [llama-3.3-70b]
    datasets: [gsm8k, math500, mmlu]
    sampling: {max_tokens: 2048}
