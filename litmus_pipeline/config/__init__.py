"""What `litmus.yaml` and `study.yaml` may say."""
