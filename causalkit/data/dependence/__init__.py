"""Rows that are not independent: subjects, time, lags and repeats."""
