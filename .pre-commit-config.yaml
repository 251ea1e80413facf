repos:
  - repo: local
    hooks:
      - id: check
        name: format, lint, types and layers
        entry: scripts/check --fix
        language: system
        pass_filenames: false
