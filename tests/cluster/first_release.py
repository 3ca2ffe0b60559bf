"""Most of a cluster's dagster.yaml as version 0.1.0 wrote it. Its storage names a class that is gone."""

FIRST_RELEASES_SETTINGS = """\
telemetry:
  enabled: false
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
storage:
  custom:
    class: PooledStorage
    config:
      postgres_url:
        env: LITMUS_POSTGRES_URL
    module: litmus_pipeline.cluster.storage
"""
