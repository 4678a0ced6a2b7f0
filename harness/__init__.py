"""Experiments: splits, the train-parse-undo cycle, scoring and run folders."""
