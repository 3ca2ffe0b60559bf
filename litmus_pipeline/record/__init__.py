"""What a lab stores: records in segments, and the log that chains them."""
