"""Each run's calls as they are read from the record: whose they are, what they answered, and where that is cached."""
