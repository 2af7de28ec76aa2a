# Helm and Kustomize: render the tree before and after the change, and upload both.
name: Render

on:
  pull_request:

permissions:
  contents: read

jobs:
  render:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          path: head
          fetch-depth: 2 # the merge commit, and the base that is its first parent
      - run: git -C head worktree add ../base HEAD^1
      - name: Render
        shell: bash
        run: |
          # Anyone who can read the repository can download the artifact, so Secrets stay out of it.
          without_secrets() { yq 'select(.kind != "Secret")'; }
          for side in base head; do
            mkdir -p "rendered/$side"
            echo "$side" >"rendered/$side/rendered.txt" # an empty folder would not be uploaded
            if [ -d "$side/charts/site" ]; then
              helm template site "$side/charts/site" | without_secrets >"rendered/$side/site.yaml"
            fi
            if [ -d "$side/overlays/prod" ]; then
              kubectl kustomize "$side/overlays/prod" | without_secrets >"rendered/$side/prod.yaml"
            fi
          done
      - uses: actions/upload-artifact@v7
        with:
          name: whyreplace-manifests
          path: rendered
