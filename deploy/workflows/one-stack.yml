# One stack, at the root of the repository.
name: Plan

on:
  pull_request:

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
      - run: terraform plan -input=false -out=tfplan
      - if: ${{ !cancelled() }}
        uses: YOUR-ORG/whyreplace/deploy/action@main
