site_name: causalkit
site_description: Causal discovery from tables, as plugins that you recombine
use_directory_urls: false  # so that the built pages open from disk

theme:
  name: material
  font: false  # fetch nothing from other sites
  features: [content.code.copy, navigation.footer]

hooks: [docs/docstrings.py]
exclude_docs: "*.py*"

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Give it a table:
      - files.md
      - data.md
      - cleaning.md
      - rows.md
      - experiments.md
  - Find a graph:
      - knowledge.md
      - choosing.md
      - hidden-causes.md
  - Use the result:
      - results.md
      - effects.md
      - fit.md
      - stability.md
      - pictures.md
      - formats.md
  - Write a plugin:
      - Overview: plugins/README.md
      - plugins/filter.md
      - plugins/precedence.md
      - plugins/scorer.md
      - plugins/test.md
      - plugins/search.md
      - plugins/parts.md
      - plugins/compose.md
      - plugins/testing.md
      - plugins/kernels.md
      - plugins/sharing.md
      - plugins/recipes.md
  - comparing.md
  - Methods:
      - Overview: methods/README.md
      - methods/averaging.md
      - methods/categories.md
      - methods/curves.md
      - methods/hidden.md
      - methods/effects.md
      - methods/order-search.md
      - methods/message-length.md
      - methods/pc.md
      - methods/fci.md
      - methods/tests.md
      - methods/ges.md
      - methods/tabu.md
      - methods/exact.md
      - methods/lingam.md
      - methods/filters.md
  - Reference:
      - Commands and settings: reference/README.md
      - reference/python.md
      - reference/evaluation.md
      - reference/parts.md
      - Catalogue of parts: plugins/catalogue.md
      - glossary.md
  - benchmarks.md
  - papers.md
  - architecture.md
