"""From parses to scores, intervals and verdicts."""
