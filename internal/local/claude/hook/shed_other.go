//go:build !linux

package hook

func shedProgram() {}
