"""Precedences: which link goes first?"""
