name: qa-scan
description: Fails on a change that adds a lint suppression, skips a test or adds source without a test
branding: {icon: shield, color: green}

inputs:
  base:
    description: The branch or commit to measure the change from. By default it follows from the event
    default: ""
  args:
    description: More arguments for qa-scan, split at white space, such as `--strict`
    default: ""
  accept-label:
    description: The label with which a pull request is judged by its own policy and baseline
    default: accept-policy-changes
  sarif:
    description: "`true` uploads the findings to code scanning, which needs `security-events: write`"
    default: "false"
  working-directory:
    description: The project's directory
    default: .
  install:
    description: "`release` downloads this version's archive, `source` builds with cargo, `none` uses the qa-scan on PATH"
    default: release

outputs:
  base:
    description: The commit that the change was measured from. Empty if the whole tree was scanned
    value: ${{ steps.scan.outputs.base }}
  sarif-file:
    description: The SARIF report, if `sarif` is `true`
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Install qa-scan
      if: inputs.install != 'none'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'
      env:
        INSTALL: ${{ inputs.install }}
        ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}

    - name: Scan
      id: scan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/scan.sh"'
      env:
        BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        HAS_LABEL: ${{ contains(github.event.pull_request.labels.*.name, inputs.accept-label) }}
        ARGUMENTS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}

    - name: Upload SARIF
      if: ${{ !cancelled() && steps.scan.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.scan.outputs.sarif-file }}
        category: qa-scan
