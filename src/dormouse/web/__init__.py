"""`dormouse serve`: the dashboard, REST and MCP over HTTP, on one port."""
