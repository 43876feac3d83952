# The slow repeats of the checks. The top of .ci/run says what each adds.
name: Nightly
on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:
permissions:
  contents: read

jobs:
  stage:
    strategy:
      fail-fast: false
      matrix:
        stage: [all-architectures, analyzer, configurations, kernel-sanitizers, dist, cuda12, old-sqlite]
    uses: ./.github/workflows/stage.yml
    with:
      stage: ${{ matrix.stage }}
      cuda: ${{ contains(fromJSON('["all-architectures", "analyzer", "configurations", "cuda12"]'), matrix.stage) }}
