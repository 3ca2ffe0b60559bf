"""Litmus beside other tools, against one loopback provider. docs/benchmarks.md gives the method.

python benchmarks/speed.py [--only litmus aiohttp lm-eval inspect] [--asks 2000 20000]
                           [--latency-ms 200] [--concurrency 64]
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


async def trial(
    tool: str, python: Path, asks: int, latency_s: float, concurrency: int
) -> tuple[SteadyProvider, Usage, dict[str, Usage]]:
    """For Litmus, also each command once more, with nothing to do."""
    with tempfile.TemporaryDirectory() as folder:
        async with steady_provider(latency_s) as provider:
            if tool == "litmus":
                command = [*LITMUS, "run", "--lab", write_ledger(Path(folder), provider.url, asks, concurrency)]
            else:
                script = HERE / "rivals" / f"with_{tool.replace('-', '_')}.py"
                command = [python, script, provider.url, asks, concurrency]
            usage = await measure(command, Path(folder))
            idle = ("run", "publish") if tool == "litmus" else ()
            again = {name: await measure([*LITMUS, name], Path(folder)) for name in idle}
    if provider.requests != asks or provider.most_in_flight > concurrency:
        raise SystemExit(f"{tool} made {provider.requests} requests of {asks}, {provider.most_in_flight} at once.")
    return provider, usage, again


async def main(tools: list[str], sizes: list[int], latency_s: float, concurrency: int) -> None:
    print("| tool | asks | limit | asking | asking ÷ limit | whole command | whole ÷ limit | CPU | memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for tool in tools:
        python = python_for(tool)
        await trial(tool, python, WARM_UP_ASKS, latency_s, concurrency)
        for asks in sizes if tool == "litmus" else sizes[:1]:
            provider, usage, again = await trial(tool, python, asks, latency_s, concurrency)
            limit = math.ceil(asks / concurrency) * latency_s
            print(
                f"| {tool} | {asks:,} | {limit:.1f} s | {provider.asking_s:.1f} s | {provider.asking_s / limit:.2f} "
                f"| {usage.seconds:.1f} s | {usage.seconds / limit:.2f} | {usage.cpu_s:.1f} s "
                f"| {usage.peak_mb:,.0f} MB |",
                flush=True,
            )
            for name, idle in again.items() if asks == sizes[0] else ():
                used = f"{idle.seconds:.1f} s | | {idle.cpu_s:.1f} s | {idle.peak_mb:,.0f} MB"
                print(f"| {tool} {name} | 0 | | | | {used} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--asks", nargs="+", type=int, default=[2000, 20_000], help="other tools run the first alone")
    parser.add_argument("--latency-ms", type=float, default=200, help="how long the provider takes over a reply")
    parser.add_argument("--concurrency", type=int, default=CONCURRENCY, help="how many asks go at once")
    options = parser.parse_args()
    asyncio.run(main(options.only, options.asks, options.latency_ms / 1000, options.concurrency))
