"""Creating labs: `litmus init` and the demo."""
