# `LITMUS_LAB=DIR dagster dev` loads this. `litmus ui` does the same with the lab's own Dagster instance.
load_from:
  - python_module:
      module_name: litmus_pipeline.definitions
      location_name: litmus
