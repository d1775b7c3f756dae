"""Tables. One passes through once: `io` (cells), `columns` (kinds), `Data`, then `views`."""
