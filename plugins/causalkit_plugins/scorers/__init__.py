"""Scorers: what do these parents cost?"""
