# Answers `/benchgate accept REASON`, `/benchgate skip` and the skip label from the stored runs, without a GPU.
# It runs none of the pull request's code, and benchgate itself checks that the person has write access.
# An acceptance moves the baseline after the merge, so storing one takes the write token.
name: benchmark commands

on:
  issue_comment:
    types: [created]
  pull_request_target:
    types: [labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write
  statuses: write

jobs:
  judge-again:
    if: >-
      (github.event.issue.pull_request && contains(github.event.comment.body, '/benchgate '))
      || github.event.label.name == 'skip-ci: benchmarks'
    runs-on: ubuntu-latest
    steps:
      # The default branch, for its benchgate.yml.
      - uses: actions/checkout@v4
      - uses: OWNER/benchgate/deploy/github@main
        with:
          url: ${{ vars.BENCHGATE_URL }}
          token: ${{ secrets.BENCHGATE_WRITE_TOKEN }}
