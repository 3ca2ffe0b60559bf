"""The jobs. Daily and weekly partitions cannot share one."""

import dagster as dg

WEEKLY = dg.AssetSelection.assets("archived_asks")
SPENDING = ("raw_asks", "raw_votes", "executions")
COLLECTING = dg.AssetSelection.assets(*SPENDING)
DAILY = dg.AssetSelection.assets("site").upstream() - WEEKLY

daily = dg.define_asset_job("daily", DAILY, description="Ask what is due today, judge, execute, check and publish.")
weekly = dg.define_asset_job("weekly", WEEKLY, description="Ask the archived questions, and hash every original.")
publish = dg.define_asset_job("publish", DAILY - COLLECTING, description="Rebuild the site from files. Asks nothing.")
