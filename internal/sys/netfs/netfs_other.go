//go:build !linux && !darwin

package netfs

func name(string) string { return "" }
