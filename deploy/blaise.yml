version: 1
env: [ANTHROPIC_API_KEY]
setup:
  # For a real agent, name an image that has it, and set BLAISE_AGENT to its command.
  - use: blaise:docker
    with: {image: "debian:12-slim", workdir: /workspace}
