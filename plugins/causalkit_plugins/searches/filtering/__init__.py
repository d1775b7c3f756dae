"""FBD and FTC, which build a DAG from the links that pass their filters."""
