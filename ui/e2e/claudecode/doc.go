// Package claudecode has only tests: of connect, and of our hook with the real Claude Code in a pty.
package claudecode
