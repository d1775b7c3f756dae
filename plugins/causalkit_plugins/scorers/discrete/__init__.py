"""Mechanisms for a child with few values: tables of probabilities, and logit models."""
