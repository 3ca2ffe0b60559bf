-- Grain: one row per source that the provider reported for a reply.
select
    study, run, day, edition, id as call, model, route, item, condition, turn,
    position, source.url as url, source.title as title, source.domain as domain, simulated
from (
    select
        study, run, day, edition, id, model, route, item, condition, turn, simulated,
        unnest(sources) as source, generate_subscripts(sources, 1) as position
    from (
        select *, from_json(citations, '[{"url": "varchar", "title": "varchar", "domain": "varchar"}]') as sources
        from {{ ref('stg_calls') }}
        where citations <> ''
    )
)
