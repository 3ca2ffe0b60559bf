-- Grain: one row per edition, question, grid point, model, route and name, for lists of names and sets of options.
with entries as (
    select
        study, edition, item, point, model, route, is_extracted,
        unnest(string_split(folded, ' | ')) as entry,
        unnest(string_split(answer, ' | ')) as spelling,
        -- A set has no order of its own.
        if(answer_kind = 'names', generate_subscripts(string_split(folded, ' | '), 1), null) as place
    from (
        select * from {{ first_turns(ref('counts_replies')) }}
        inner join {{ ref('counts_questions') }} using (study, item)
        where answer_kind in ('names', 'several') and answer <> 'OTHER'
    )
),

spellings as (
    select study, item, entry, replace(spelling, '\|', '|') as name
    from entries
    group by study, item, entry, spelling
    qualify row_number() over (partition by study, item, entry order by count(*) desc, spelling = upper(spelling), spelling) = 1
),

mentions as (
    select
        study, edition, item, point, model, route, entry,
        count(*) as count,
        avg(place) as mean_place,
        sum((place = 1)::int)::bigint as named_first,
        count(*) filter (where is_extracted) as extracted
    from entries
    group by all
)

select
    study, edition, item, point, model, route, name, count, replies,
    count / replies as share,
    {{ wilson_low('count', 'replies') }} as low,
    {{ wilson_high('count', 'replies') }} as high,
    mean_place, named_first, mentions.extracted, simulated, entry
from mentions
inner join spellings using (study, item, entry)
inner join {{ ref('counts_totals') }} using (study, edition, item, point, model, route)
