"""Seeded simulations. `statistics_trial.py` runs them at length, and the tests run them briefly."""
