"""GitHub's API: the App's identity, and typed calls that outlast faults and obey rate limits."""
