"""From an agent's name, as users type it, to the agent."""
