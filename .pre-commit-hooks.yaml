- id: qa-scan
  name: qa-scan
  description: Refuses a commit that adds a suppression, or a source file with no test. Builds qa-scan on first use.
  language: python
  entry: qa-scan --staged
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: qa-scan-system
  name: qa-scan
  description: The same, with the qa-scan that is on PATH.
  language: system
  entry: qa-scan --staged
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
