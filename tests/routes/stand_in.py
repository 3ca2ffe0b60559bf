"""A program that takes the place of Claude Code, and notes how it was run."""

import json
import sys

STAND_IN = """#!{python} -IS
import json, os, sys
if sys.argv[1:] == ["--version"]:
    print({version!r})
    sys.exit()
names = [name for name in os.environ if name.startswith(("ANTHROPIC", "CLAUDE"))]
seen = dict(arguments=sys.argv[1:], stdin=sys.stdin.read(), folder=os.getcwd(), files=os.listdir(), pid=os.getpid())
with open({log!r}, "a") as log:
    print(json.dumps(seen | dict(environment={{name: os.environ[name] for name in names}})), file=log)
for event in {events!r}:
    print(json.dumps(event).replace("FOLDER", os.getcwd()), flush=True)
{then}
"""


def result(text="YES", **more):
    usage = {"input_tokens": 3, "output_tokens": 2}
    return {"type": "result", "subtype": "success", "result": text, "usage": usage, "total_cost_usd": 0.5, **more}


class StandIn:
    def __init__(self, folder):
        self.program, self.log = folder / "stand in", folder / "seen.jsonl"

    def route(self, *events, version="2.1.358 (Claude Code)", then="", **settings):
        events = list(events or [result()])
        script = STAND_IN.format(python=sys.executable, version=version, log=str(self.log), events=events, then=then)
        self.program.write_text(script)
        self.program.chmod(0o755)
        return {"api": "claude-code", "command": str(self.program), **settings}

    @property
    def seen(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []

    def value_of(self, flag):
        arguments = self.seen[0]["arguments"]
        return arguments[arguments.index(flag) + 1]
