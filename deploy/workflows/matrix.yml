# Several stacks, each in a job of its own.
name: Plan

on:
  pull_request:

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # a job that is cancelled uploads nothing
      matrix:
        stack: [envs/prod, envs/staging]
    defaults:
      run:
        working-directory: ${{ matrix.stack }}
    steps:
      - uses: actions/checkout@v6
      - uses: hashicorp/setup-terraform@v3
      # Sign in to your cloud here.
      - run: terraform init -input=false
      - run: terraform plan -input=false -out=tfplan
      - if: ${{ !cancelled() }}
        uses: YOUR-ORG/whyreplace/deploy/action@main
        with:
          working-directory: ${{ matrix.stack }}
