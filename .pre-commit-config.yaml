# Each hook runs a tool from .venv, so nothing is downloaded. CONTRIBUTING.md has the set-up.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff check
        entry: .venv/bin/ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, markdown]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: .venv/bin/lint-imports
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false
      - id: shellcheck
        name: shellcheck
        entry: .venv/bin/shellcheck
        language: system
        types: [shell]
