# OpenTofu. An encrypted plan is decrypted by `tofu show`, so set TF_ENCRYPTION for the whole job.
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
      - uses: opentofu/setup-opentofu@v1
      # Sign in to your cloud here.
      - run: tofu init -input=false
      - run: tofu plan -input=false -out=tfplan
      - if: ${{ !cancelled() }}
        uses: YOUR-ORG/whyreplace/deploy/action@main
        with:
          command: tofu
