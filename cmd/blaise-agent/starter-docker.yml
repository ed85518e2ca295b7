version: 1

agents:
  {{.Agent}}:
    command: {{.Command}}
    # The key comes from the runner's environment, and only this agent gets it.
    env: [{{.Key}}]
{{- if .Auth}}
    auth: {{.Auth}}
{{- end}}

setup:
  - use: blaise:docker
    with:
      # Build it with: docker build --tag {{.Image}} - <{{.Dockerfile}}
      image: {{.Image}}
      # The agent works in this directory, as you.
      volume: .
      # stop keeps a stopped container during a pause, and commit only an image.
      pause: stop
{{- if .NestedSandbox}}
      # Codex runs each command in a sandbox of its own. That needs the namespaces
      # and mounts that Docker forbids, so without this no command of Codex runs.
      nested_sandbox: true
{{- end}}
      # memory: 4g
      # cpus: 2
