-- Grain: one row per planned ask of a contestant.
with agreement as (
    select study, call, sum(agreed)::bigint as agreed, sum(votes)::bigint as votes
    from {{ source('facts', 'rubric_decisions') }}
    where agreed is not null
    group by study, call
),

-- A real reply's score is made up too, if a vote behind it is.
rehearsed as (
    select distinct votes.study, votes.call
    from {{ source('facts', 'rubric_cast_votes') }} as votes
    join {{ ref('stg_calls') }} as calls on calls.study = votes.study and calls.id = votes.vote
    where votes.status = 'valid' and calls.simulated
)

select
    calls.study, calls.edition, calls.route, calls.condition, calls.item, calls.model, calls.repeat,
    asks.status, asks.score, asks.before_caps, asks.cap, asks.headline, asks.words, asks.panel, asks.valid_votes,
    agreement.agreed as facts_agreed,
    agreement.votes as facts_voted,
    calls.latency_s, calls.cost_usd, calls.run, asks.call,
    calls.simulated or rehearsed.call is not null as simulated,
    calls.replaced, calls.imported, nullif(calls.service, '') as service, calls.turn, asks.out_of
from {{ source('facts', 'rubric_asks') }} as asks
join {{ ref('stg_calls') }} as calls on calls.study = asks.study and calls.id = asks.call
left join agreement on agreement.study = asks.study and agreement.call = asks.call
left join rehearsed on rehearsed.study = asks.study and rehearsed.call = asks.call
