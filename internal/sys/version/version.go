// Package version says which build is running.
package version

import "runtime/debug"

// version is set by a release build: -ldflags "-X blaiseboard/internal/sys/version.version=v1.2.3".
var version string

// String returns the release's version, else the one that Go recorded, else "devel".
func String() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
