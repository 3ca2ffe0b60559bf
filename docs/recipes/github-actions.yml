# Save as .github/workflows/litmus.yml in the PRIVATE repository that holds the lab.
name: Litmus
on:
  schedule:
    # A route may be down, and GitHub may delay or drop a job. Each later one asks only what is still missing.
    - cron: "17 6,8,13,20 * * *"
  workflow_dispatch:
concurrency: litmus # one at a time, or two jobs would pay for the same calls
permissions:
  contents: write
env:
  GIT_AUTHOR_NAME: Litmus
  GIT_AUTHOR_EMAIL: litmus@users.noreply.github.com
  GIT_COMMITTER_NAME: Litmus
  GIT_COMMITTER_EMAIL: litmus@users.noreply.github.com
jobs:
  run:
    runs-on: ubuntu-latest
    steps:
      - name: Refuse a repository that is not private
        env:
          GH_TOKEN: ${{ github.token }}
        run: test "$(gh api "repos/$GITHUB_REPOSITORY" --jq .private)" = true
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }} # the branch as it is now, with the replies of a job that this one waited for
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.SITE_REPOSITORY }}
          ssh-key: ${{ secrets.SITE_DEPLOY_KEY }}
          path: site
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      - run: pip install --requirement requirements.txt
      # The last job's build, so that this one works only on what is new. It is of use only with that job's very log.
      - uses: actions/cache/restore@v5
        id: restore
        continue-on-error: true
        with:
          path: data/build.tar
          key: litmus-${{ hashFiles('data/raw/log.jsonl') }}
      - name: Unpack the last build
        if: steps.restore.outputs.cache-hit == 'true'
        # The tar file gives the site's files their times back. Git has the last word on what they hold.
        run: |
          tar --extract --file data/build.tar || rm -rf data/cache data/redacted data/warehouse.duckdb
          git -C site update-index -q --refresh
          git -C site reset --quiet --hard
          git -C site clean --quiet --force -d
      - name: Ask and publish
        timeout-minutes: 300 # leaves time to keep the replies before the job's own limit
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
        run: litmus run
      - name: Name this build by its log
        id: build
        if: always()
        run: echo "key=litmus-${{ hashFiles('data/raw/log.jsonl') }}" >> "$GITHUB_OUTPUT"
      - name: Keep the originals
        id: keep
        if: always()
        run: |
          for kept in data/raw data/spend data/alerts.json data/attendance.txt; do
            if [ -e "$kept" ]; then git add --force "$kept"; fi
          done
          git diff --cached --quiet || git commit --quiet --message "Record $(date -u +%F)"
          git pull --rebase --autostash
          git push
      - name: Keep them as an artifact if the push failed
        if: always() && steps.keep.outcome == 'failure'
        uses: actions/upload-artifact@v7
        with:
          name: originals
          path: data/raw
      - name: Push the site
        # An incomplete run is published too. After a failed check the site is unchanged.
        if: always() && steps.keep.outcome == 'success'
        working-directory: site
        run: |
          touch .nojekyll
          git add --all
          git diff --cached --quiet || git commit --quiet --message "Publish $(date -u +%F)"
          git push
      - name: Pack the build
        id: pack
        if: always() && steps.keep.outcome == 'success' && steps.build.outputs.key != steps.restore.outputs.cache-matched-key
        continue-on-error: true
        # Without the originals or any key. Litmus goes by modification times, which only this format keeps exactly.
        run: tar --create --format=posix --file data/build.tar --exclude=site/.git data/cache data/redacted data/warehouse.duckdb site
      - uses: actions/cache/save@v5
        if: always() && steps.pack.outcome == 'success'
        with:
          path: data/build.tar
          key: ${{ steps.build.outputs.key }}
