name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages. --init reaps the servers that the tests stop.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 30
    env:
      LANG: C.UTF-8
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: .ci/run
