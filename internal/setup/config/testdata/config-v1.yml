version: 1
sources:
  - name: prod
    key_command: pass show prod-key
    workspace: wrkspc_01
    oauth: true
    rate: 300
  - name: lab
    type: runner
    url: https://lab.example.com:7420
    key_env: LAB_TOKEN
keys:
  pause: P
  quit: [Q, ctrl+x]
theme: light
mouse: false
silent_after: 90s
notify:
  bell: false
  terminal: true
  title: false
  command: logger -t board
rules:
  - name: status
    verdict: allow
    source: lab
    agent: builder
    tool: bash
    command: git status *
    expires: 2027-01-31T18:00:00Z
  - verdict: deny
    tool: edit
    path: secrets/**
    input:
      replace_all: true
    reason: Leave the secrets alone.
