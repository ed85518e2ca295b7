// Package e2e tests and measures the real binary, through a pty and HTTP on loopback.
package e2e
