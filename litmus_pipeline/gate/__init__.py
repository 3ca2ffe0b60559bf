"""The one gate between a lab's private record and all that is public.

Tables and pages are made from the copies in `data/redacted` alone, and only this package writes those. `records`,
`configs` and `pictures` make them: without hidden costs, private columns, local paths, camera data or withheld text. A
draft is never logged, so it never gets this far. `search` then looks through the finished site, in case anything got
past.
"""
