"""Litmus: an observatory for language models."""

from importlib.metadata import version

__version__ = version("litmus-pipeline")
