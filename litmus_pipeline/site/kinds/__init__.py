"""One module for each kind of study, found by the kind's name. `litmus_pipeline.site.kit` shows how to write one."""
