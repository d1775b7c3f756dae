site_name: causalkit
site_description: Causal discovery from tables, as plugins that you recombine
use_directory_urls: false  # so that the built pages open from disk

theme:
  name: material
  font: false  # fetch nothing from other sites
  features: [content.code.copy, navigation.footer]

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
  - First steps: index.md
  - choosing.md
  - Data:
      - data.md
      - files.md
      - cleaning.md
      - rows.md
      - rows-measured.md
  - Knowledge: knowledge.md
  - hidden-causes.md
  - experiments.md
  - Results:
      - results.md
      - effects.md
      - effects-measured.md
      - fit.md
      - hold-out.md
      - stability.md
      - pictures.md
      - formats.md
  - Writing plugins:
      - Overview: plugins/README.md
      - plugins/filter.md
      - plugins/precedence.md
      - plugins/compose.md
      - plugins/scorer.md
      - plugins/search.md
      - plugins/kernels.md
      - plugins/marks.md
      - plugins/testing.md
      - plugins/sharing.md
      - plugins/recipes.md
      - plugins/hooks.md
      - Catalogue of parts: plugins/catalogue.md
  - comparing.md
  - Reference:
      - Names and commands: reference.md
      - glossary.md
      - averaging.md
      - categories.md
      - curves.md
      - order-search.md
      - message-length.md
      - filters.md
      - constraint-searches.md
      - score-searches.md
  - The papers: papers.md
  - benchmarks.md
  - architecture.md
