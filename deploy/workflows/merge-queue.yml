# With a merge queue, the group is planned too: it may destroy what none of its members does alone.
name: Plan

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: hashicorp/setup-terraform@v3
      # Sign in to your cloud here.
      - run: terraform init -input=false
      - run: terraform plan -input=false -lock-timeout=5m -out=tfplan # groups are planned side by side
      - if: ${{ !cancelled() }}
        uses: YOUR-ORG/whyreplace/deploy/action@main
