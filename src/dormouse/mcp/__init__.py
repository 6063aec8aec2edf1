"""`dormouse mcp`: the tools that an agent can call, over stdio."""
