"""Speed, as ratios to costs that are timed in the same run."""
