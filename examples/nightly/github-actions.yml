# Copy to .github/workflows/nightly.yml. The history travels from run to run in the Actions cache,
# so the runner may be another machine each night, as long as it has the same model of GPU.
# GitHub evicts caches, so a night with no history fails. Start the first by hand, with `first_night`.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: File name of a report to accept first
        required: false
      first_night:
        description: Start a history if the cache holds none
        type: boolean
        default: false

permissions:
  contents: read

concurrency: nightly

jobs:
  nightly:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    env:
      RESULTS: history
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: ./bootstrap && ./configure --with-cuda && make -j"$(nproc)"
      - id: restore
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.RESULTS }}
          key: assay-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: assay-history-
      - name: Accept
        if: inputs.accept
        env:
          REPORT: ${{ inputs.accept }}
        run: ./assay accept "$RESULTS/$REPORT"
      - name: Run
        env:
          FIRST_NIGHT: ${{ inputs.first_night }}
        run: |
          demand=--require-history
          [ "$FIRST_NIGHT" != true ] || demand=
          make nightly RESULTS="$RESULTS" ARGS="$demand --label commit=$GITHUB_SHA"
      - name: Summarise
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        run: ./assay report "$RESULTS" --format markdown >>"$GITHUB_STEP_SUMMARY"
      # Red nights are kept too: they are what `accept` takes, and what the page draws.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        with:
          path: ${{ env.RESULTS }}
          key: ${{ steps.restore.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        with:
          name: assay-history
          path: ${{ env.RESULTS }}
