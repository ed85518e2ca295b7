//go:build !linux && !darwin

package projectdir

func identityOf(string) identity { return identity{} }
