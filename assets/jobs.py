"""The jobs. Daily and weekly partitions cannot share one."""

import dagster as dg

WEEKLY = dg.AssetSelection.assets("archived_asks")
COLLECTING = dg.AssetSelection.assets("raw_asks", "raw_votes", "executions")
DAILY = dg.AssetSelection.assets("site").upstream() - WEEKLY

daily = dg.define_asset_job("daily", DAILY, description="Ask what is due today, judge, execute, check and publish.")
weekly = dg.define_asset_job("weekly", WEEKLY, description="Ask the archived questions, and hash every original.")
collect = dg.define_asset_job("collect", COLLECTING, description="The first half of `daily`. It can spend money.")
publish = dg.define_asset_job("publish", DAILY - COLLECTING, description="Rebuild the site from files. Asks nothing.")
