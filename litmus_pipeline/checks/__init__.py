"""The Great Expectations suites, and the independent recounts that they compare."""
