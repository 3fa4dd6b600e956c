site_name: Handful
site_description: Learn new image classes from a handful of photos.
strict: true
validation: { anchors: warn, omitted_files: warn, unrecognized_links: warn }

theme:
  name: material
  font: false  # or every reader would call on Google
  features: [content.code.copy, navigation.sections]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions: [pymdownx.superfences, toc]

plugins:
  - search
  - cyclopts
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Quick start: index.md
  - How to:
      - install.md
      - photos.md
      - piles.md
      - browser.md
      - deployment.md
      - research.md
      - own-parts.md
      - reproduce.md
      - contributing.md
  - Concepts:
      - terms.md
      - trust.md
      - methods.md
      - results.md
      - papers.md
      - architecture.md
  - Reference:
      - commands.md
      - python.md
      - inputs.md
      - model-format.md
      - tables.md
