litmus:
  target: lab
  outputs:
    lab:
      type: duckdb
      path: "{{ env_var('LITMUS_WAREHOUSE') }}"
      threads: 1
      keep_open: false  # or the file stays locked after an in-process run
      config_options:
        threads: 1
        memory_limit: 700MB
        autoinstall_known_extensions: false
      settings:
        TimeZone: UTC
