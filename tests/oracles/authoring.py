"""Fixtures for tests that register parts or drive the command line."""

import copy
import sys

import pytest
from click.testing import CliRunner

from causalkit.cli import commands
from causalkit.registry import registry
from oracles.toy_parts import write_table


@pytest.fixture(autouse=True)
def workbench(monkeypatch, tmp_path):
    """A folder that holds table.csv, and a registry that forgets what the test adds."""
    entries = copy.copy(registry()._entries)
    entries.update({key: dict(offers) for key, offers in entries.items()})
    monkeypatch.setattr(registry(), "_entries", entries)
    monkeypatch.setattr(registry(), "_measures", dict(registry()._measures))
    monkeypatch.setattr(registry(), "files", {})
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.chdir(tmp_path)
    write_table("table.csv")


def run(line, status=0):
    """What a command line prints: standard output, or standard error if it is meant to fail."""
    done = CliRunner().invoke(commands, line, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.stderr if status else done.stdout
