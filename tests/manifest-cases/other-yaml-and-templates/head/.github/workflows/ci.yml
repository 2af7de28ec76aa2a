on: push
jobs:
  check: {}
