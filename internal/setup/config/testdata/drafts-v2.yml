# Rules drafted from prompts. Edit or delete them, or move them to config.yml.
version: 2
rules:
  - name: 'allow bash: make test'
    verdict: allow
    source: app
    source_id: runner-0123456789abcdef
    agent: coder
    tool: bash
    command: make test
    expires: 2026-11-02T17:00:00Z
    drafted_from: s
