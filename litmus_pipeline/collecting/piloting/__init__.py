"""Pilots: a sample of a study, asked in private and kept in a record of its own."""
