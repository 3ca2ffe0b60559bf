"""Writing the site: pages, downloads and the manifest. Nothing here makes a call or runs a model's code."""
