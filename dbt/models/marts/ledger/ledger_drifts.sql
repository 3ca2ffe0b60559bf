-- Grain: one row per reply whose answer differs from the same model's previous reply, over the same route.
with replies as (
    select
        study, item, model, route, day, run, run_order, repeat, id, answer, other_reason, model_id, served_model, simulated,
        replaced,
        settings is distinct from lag(settings) over series as settings_changed,
        lag(answer) over series as previous_answer,
        lag(other_reason) over series as previous_reason,
        lag(day) over series as previous_day,
        lag(run) over series as previous_run,
        lag(id) over series as previous_id,
        lag(model_id) over series as previous_model_id,
        lag(served_model) over series as previous_served_model
    from {{ ref('stg_ledger_spell_ends') }}
    window series as (partition by study, item, model, route order by day, run_order, repeat)
)

select
    study, item, model, route,
    day as date,
    previous_answer as "before",
    answer as "after",
    previous_day as before_date,
    -- Null where the id is the same and a provider did not say what it served.
    model_id != previous_model_id or settings_changed or served_model != previous_served_model as version_changed,
    previous_served_model as served_before,
    served_model as served_after,
    previous_run as before_run,
    previous_id as before_call,
    run, run_order, repeat,
    id as "call",
    simulated,
    previous_reason as before_reason,
    other_reason as after_reason,
    replaced
from replies
where answer != previous_answer
