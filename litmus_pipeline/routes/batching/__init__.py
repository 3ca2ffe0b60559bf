"""The providers' batch protocols, each behind `BatchApi`."""
