from prometheus_client import Counter, Gauge

CALLS = Counter(
    "whyreplace_github_calls_total",
    'Requests to GitHub\'s API. The status is "none" for a time-out or a broken connection.',
    ["method", "status"],
)
RATE_LIMIT_REMAINING = Gauge(
    "whyreplace_github_rate_limit_remaining",
    "What is left of an installation's hourly limit, as of its last call.",
    ["installation", "resource"],
)
