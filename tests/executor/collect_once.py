"""What `litmus run` collects, in a process of its own that a test can kill. Prints the report as JSON."""

import os
import resource
import sys
from pathlib import Path

import msgspec

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab

if __name__ == "__main__":
    for limit in sys.argv[1:]:
        name, value = limit.split("=")
        resource.setrlimit(getattr(resource, name), (int(value), resource.getrlimit(getattr(resource, name))[1]))
    print(msgspec.json.encode(collect(load_lab(Path(os.environ["LITMUS_LAB"])))).decode())
