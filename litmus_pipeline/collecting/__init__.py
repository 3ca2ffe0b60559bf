"""Adding to the record: planning what is due, asking, importing, and running solutions."""
