"""Real plans from real Terraform and real providers, without a cloud. See docs/testing.md."""
