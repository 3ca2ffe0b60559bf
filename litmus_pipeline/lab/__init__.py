"""A lab's folder, and which of its configurations are logged."""
