"""The pages that every lab has, whatever its kinds of study."""
