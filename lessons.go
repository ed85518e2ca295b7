// Package blaiseboard holds the logs of the drill's built-in course. The
// product's packages are model, feed and ui.
package blaiseboard

import "embed"

// Lessons holds testdata/logs: written examples, easiest first by name.
//
//go:embed testdata/logs/[0-9]*
var Lessons embed.FS
