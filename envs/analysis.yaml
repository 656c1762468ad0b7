# For every step that loads no weights. A test keeps this list equal to pyproject.toml's.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - pip:
      - anthropic>=2
      - backports-zstd>=1; python_version < '3.14'
      - datasets>=4
      - fasttext-numpy2
      - httpx2>=2
      - huggingface-hub>=1
      - jinja2>=3.1.6
      - math-verify>=0.9
      - matplotlib>=3.9
      - numpy>=2
      - openai>=3
      - openpyxl>=3.1.5
      - pandas>=2.2
      - py3langid>=0.4,<0.5
      - pyarrow>=20
      - pydantic>=2.11
      - pyyaml>=6
      - regex
      - scipy>=1.13
      - statsmodels>=0.14
      - tokenizers
      - transformers>=5.22
