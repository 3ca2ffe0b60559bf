"""The clock, file helpers and terminal output that every layer uses."""
