"""Filters: may this link exist?"""
