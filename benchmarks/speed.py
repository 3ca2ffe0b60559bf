"""Litmus beside other tools, against one loopback provider. docs/benchmarks.md gives the method.

python benchmarks/speed.py [--only litmus aiohttp lm-eval inspect] [--asks 2000 20000]
"""

import argparse
import asyncio
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import CONCURRENCY, LITMUS, Usage, measure, write_ledger
from steady_provider import SteadyProvider, steady_provider

HERE = Path(__file__).resolve().parent
LATENCY_S = 0.2
WARM_UP_ASKS = 10
REQUIREMENTS = {"lm-eval": ["lm-eval[api]==0.4.13"], "inspect": ["inspect-ai==0.3.298", "openai"]}
TOOLS = ("litmus", "aiohttp", *REQUIREMENTS)


def python_for(tool: str) -> Path:
    """Each other tool has its own environment."""
    if tool not in REQUIREMENTS:
        return Path(sys.executable)
    folder, uv = HERE / ".envs" / tool, [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", folder, *REQUIREMENTS[tool]], check=True)
    return folder / "bin" / "python"


async def trial(tool: str, python: Path, asks: int) -> tuple[SteadyProvider, Usage, dict[str, Usage]]:
    """For Litmus, also each command once more, with nothing to do."""
    with tempfile.TemporaryDirectory() as folder:
        async with steady_provider(LATENCY_S) as provider:
            if tool == "litmus":
                command = [*LITMUS, "run", "--lab", write_ledger(Path(folder), provider.url, asks)]
            else:
                script = HERE / "rivals" / f"with_{tool.replace('-', '_')}.py"
                command = [python, script, provider.url, asks, CONCURRENCY]
            usage = await measure(command, Path(folder))
            idle = ("run", "publish") if tool == "litmus" else ()
            again = {name: await measure([*LITMUS, name], Path(folder)) for name in idle}
    if provider.requests != asks or provider.most_in_flight > CONCURRENCY:
        raise SystemExit(f"{tool} made {provider.requests} requests of {asks}, {provider.most_in_flight} at once.")
    return provider, usage, again


async def main(tools: list[str], sizes: list[int]) -> None:
    print("| tool | asks | limit | asking ÷ limit | whole command | whole ÷ limit | CPU | memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for tool in tools:
        python = python_for(tool)
        await trial(tool, python, WARM_UP_ASKS)
        for asks in sizes if tool == "litmus" else sizes[:1]:
            provider, usage, again = await trial(tool, python, asks)
            limit = math.ceil(asks / CONCURRENCY) * LATENCY_S
            print(
                f"| {tool} | {asks:,} | {limit:.1f} s | {provider.asking_s / limit:.2f} | {usage.seconds:.1f} s "
                f"| {usage.seconds / limit:.2f} | {usage.cpu_s:.1f} s | {usage.peak_mb:,.0f} MB |",
                flush=True,
            )
            for name, idle in again.items() if asks == sizes[0] else ():
                print(
                    f"| {tool} {name} | 0 | | | {idle.seconds:.1f} s | | {idle.cpu_s:.1f} s | {idle.peak_mb:,.0f} MB |"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--asks", nargs="+", type=int, default=[2000, 20_000], help="other tools run the first alone")
    options = parser.parse_args()
    asyncio.run(main(options.only, options.asks))
