#!/bin/sh
# Upload a lab's site to Cloudflare Pages, after `litmus run`:  sh cloudflare-pages.sh LAB PROJECT
#
# Make the project once, with `npx wrangler pages project create PROJECT --production-branch main`.
# Set CLOUDFLARE_ACCOUNT_ID, and CLOUDFLARE_API_TOKEN to a token that may edit Pages.
# Only site/ is uploaded. Never connect the lab's own repository to Cloudflare: it may hold the private record.
set -eu
site="$1/site"
test -f "$site/manifest.json"
npx --yes wrangler pages deploy "$site" --project-name "$2" --branch main
