"""The version of Litmus that is installed."""

from importlib.metadata import version

VERSION = version("litmus-pipeline")
