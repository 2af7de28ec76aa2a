"""The web server, the queue and what keeps them running."""
