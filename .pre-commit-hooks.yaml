- id: symbayes
  name: verify derivations
  description: Check every step of the derivations in LaTeX, Markdown and Jupyter files.
  entry: symbayes verify --skip-empty
  language: python
  files: (?i)\.(tex|latex|ltx|md|markdown|mdx|qmd|rmd|ipynb)$
  require_serial: true  # The command spreads the files over the cores itself.
