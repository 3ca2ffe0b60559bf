"""`python -m litmus_pipeline` is the `litmus` command."""

from litmus_pipeline.cli import main

main()
