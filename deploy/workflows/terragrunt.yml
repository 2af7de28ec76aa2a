# Terragrunt: one job for each unit.
name: Plan

on:
  pull_request:

permissions:
  contents: read

jobs:
  units:
    runs-on: ubuntu-latest
    outputs:
      units: ${{ steps.find.outputs.units }}
    steps:
      - uses: actions/checkout@v6
      - id: find
        run: |
          units=$(git ls-files '*/terragrunt.hcl' | jq -Rnc '[inputs | rtrimstr("/terragrunt.hcl")]')
          echo "units=$units" >>"$GITHUB_OUTPUT"

  plan:
    needs: units
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        unit: ${{ fromJSON(needs.units.outputs.units) }}
    steps:
      - uses: actions/checkout@v6
      - uses: jdx/mise-action@v3 # installs the terragrunt and tofu that mise.toml names
      # Sign in to your cloud here.
      - run: terragrunt plan -input=false -out="$PWD/tfplan"
        working-directory: ${{ matrix.unit }}
      - if: ${{ !cancelled() }}
        uses: YOUR-ORG/whyreplace/deploy/action@main
        with:
          command: terragrunt
          working-directory: ${{ matrix.unit }}
