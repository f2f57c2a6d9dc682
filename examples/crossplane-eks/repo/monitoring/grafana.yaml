grafana:
  defaultDashboardsTimezone: Europe/Dublin
