//go:build !linux

package main

func hideMemory() error { return nil }
