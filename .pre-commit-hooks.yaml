- id: hipport-check
  name: hipport check
  description: Stop CUDA that will not work on AMD GPUs.
  entry: hipport check --quiet
  language: python
  # A source can include a file of any name, so only what is surely not CUDA is held back.
  files: '(?i)^(?!.*\.(md|rst|html|pdf|png|json|ya?ml|hip|o|a|so)$)'
  # One process reads shared headers once, and uses the cores by itself.
  require_serial: true
  # Warnings let the commit through, and pre-commit would otherwise hide them.
  verbose: true
