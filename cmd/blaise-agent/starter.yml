version: 1

# Variables for the hooks and the agent. A bare name takes its value from the
# runner's environment. A container gets only what is listed here.
# env: [ANTHROPIC_API_KEY, "LOG_LEVEL=debug"]

# The agents that a session can be made from. The first is the default.
# With none, and no --agent, sessions get a scripted agent that executes nothing.
# agents:
#   claude: {command: claude-agent-acp}
#   codex: {command: codex-acp}

# Plugs set each session's environment up, first to last, and take it down in reverse.
setup:
  # - use: blaise:docker
  #   with: {image: "debian:12-slim", volume: ., workdir: /workspace}
  - use: blaise:shell
    with:
      start: echo "starting $BLAISE_SESSION_ID in $PWD"
