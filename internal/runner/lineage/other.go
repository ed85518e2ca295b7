//go:build !linux

package lineage

import "net/netip"

// Tag does nothing on this system.
func Tag(int, string) {}

// Bears finds no tag on this system.
func Bears(int, string) bool { return false }

// OriginOf finds no tag on this system.
func OriginOf(_, _ netip.AddrPort) Origin { return Other }
