on: push
jobs:
  test: {}
