# The GitHub App manifest. `whyreplace serve` registers the App from it, and `whyreplace doctor`
# compares a registered App with it. Nothing here lets the App change code or start a workflow.
name: whyreplace
description: Explains why a Terraform, OpenTofu, Crossplane or Kubernetes change destroys a resource.
public: false

default_permissions:
  actions: read # workflow runs, their jobs and the artifacts that hold plans
  checks: write # the `whyreplace` check
  contents: read # the source, and .github/whyreplace.yml
  issues: read # GitHub sends pull request comments as `issue_comment` only with this
  members: read # only for a policy that names teams
  merge_queues: read # the `merge_group` event
  metadata: read # who has write permission
  pull_requests: write # comments, reviews and reactions

default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - pull_request_review_comment
  - workflow_run
