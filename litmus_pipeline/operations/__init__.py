"""Looking after a lab: alerts, backups, exports and status."""
