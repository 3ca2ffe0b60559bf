#!/bin/sh
# Upload a lab's site to Netlify, after `litmus run`:  sh netlify.sh LAB
#
# Make an empty project once. Set NETLIFY_SITE_ID to its id, and NETLIFY_AUTH_TOKEN to a personal access token.
# Only site/ is uploaded. Never connect the lab's own repository to Netlify: it may hold the private record.
set -eu
site="$(cd "$1/site" && pwd)"
test -f "$site/manifest.json"
settings="$(mktemp -d)"
trap 'rm -rf "$settings"' EXIT
cd "$settings"
# Pretty URLs would rewrite the links in every page, and the served site would then fail `litmus verify`.
printf '[build.processing.html]\npretty_urls = false\n' > netlify.toml
npx --yes netlify-cli deploy --prod --no-build --dir "$site"
