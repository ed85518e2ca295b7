# Rules drafted from prompts. Edit or delete them, or move them to config.yml.
version: 1
rules:
  - name: 'allow bash: make test'
    verdict: allow
    source: app
    agent: coder
    tool: bash
    command: make test
    expires: 2026-11-02T17:00:00Z
  - name: 'deny write: !important.txt'
    verdict: deny
    source: app
    agent: coder
    tool: write
    path: '!important.txt'
    expires: 2026-11-02T17:00:00Z
  - name: 'allow read: ~/notes'
    verdict: allow
    source: app
    agent: coder
    tool: read
    path: ~/notes
    expires: 2026-11-02T17:00:00Z
  - name: 'deny run(x): rm a'
    verdict: deny
    source: other
    agent: coder
    tool: run(x)
    command: rm a
    expires: 2026-11-02T17:00:00Z
