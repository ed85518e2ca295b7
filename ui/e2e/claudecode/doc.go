// Package claudecode has only tests: of our hook, with the real Claude Code in a pty, over the mock model.
package claudecode
