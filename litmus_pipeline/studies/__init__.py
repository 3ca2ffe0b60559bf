"""A lab's studies: loading them from its folder, and what may change once they have been asked."""
