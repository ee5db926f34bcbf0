site_name: paleogym
site_description: Reinforcement-learning environments for three prehistoric tabletop games
site_dir: build/site
use_directory_urls: false  # so that the site opens from a folder

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

nav:
  - index.md
  - Use the environments:
      - environments.md
      - batches.md
      - speed.md
  - Train and rate agents:
      - agents.md
      - networks.md
      - training.md
      - arena.md
      - benchmark.md
      - positions.md
      - leaderboard.md
      - language_models.md
      - cluster.md
  - Play and design:
      - play.md
      - follow.md
      - designers.md
      - new_game.md
  - The games:
      - stone_age.md
      - rise_of_tribes.md
      - rise_of_tribes_rules.md
      - cro_magnon.md
      - cro_magnon_v0.md
  - Look up:
      - reference.md
      - commands.md
      - formats.md
      - architecture.md

validation:
  anchors: warn

hooks: [tools/site_hooks.py]

markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/tree]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            members_order: source
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
