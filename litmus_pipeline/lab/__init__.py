"""A lab's folder: its settings and studies, its logged history, and its submissions."""
