- id: rngcheck
  name: rngcheck
  description: Find what makes output differ between runs with one seed.
  entry: rngcheck --force-exclude
  language: python
  types_or: [python, jupyter]
  # One process sees every file, and spreads the work itself.
  require_serial: true

- id: rngcheck-verify
  name: rngcheck --verify
  description: Run the program several times, and name the lines that make its output differ.
  entry: rngcheck --verify
  language: python
  pass_filenames: false
  always_run: true
  stages: [manual, pre-push]
  minimum_pre_commit_version: "3.2.0"
