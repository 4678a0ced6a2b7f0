"""Scoring an audit against a later release."""
