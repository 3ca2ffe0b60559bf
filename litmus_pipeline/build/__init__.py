"""From sealed files to a site. Nothing here makes a call or runs a model's code."""
