// Package manual writes a program's man pages and its command reference from its commands.
package manual

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"blaiseboard/internal/sys/version"
)

// WriteManPages writes a page for each command into a directory.
func WriteManPages(root *cobra.Command, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "blaiseboard " + version.String(), Manual: "blaiseboard manual"}, dir)
}

// Reference is a Markdown section for a command, and one for each command under it.
func Reference(cmd *cobra.Command) string {
	var page strings.Builder
	if cmd.Hidden {
		return ""
	}
	// A command that only groups others has no description, and gets no section.
	if cmd.Long != "" || !cmd.HasSubCommands() {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"), cmd.Short)
		if cmd.Long != "" {
			fmt.Fprintf(&page, "\n```\n%s\n```\n", cmd.Long)
		}
		if cmd.Example != "" {
			fmt.Fprintf(&page, "\nFor example:\n\n```\n%s\n```\n", cmd.Example)
		}
		writeFlags(&page, "Flag", cmd.LocalNonPersistentFlags())
		writeFlags(&page, "Flag of every command", cmd.PersistentFlags())
	}
	for _, sub := range cmd.Commands() {
		page.WriteString(Reference(sub))
	}
	return page.String()
}

func writeFlags(page *strings.Builder, heading string, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	fmt.Fprintf(page, "\n| %s | Meaning |\n|---|---|\n", heading)
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if unset := f.DefValue == "" || f.DefValue == "0" || f.DefValue == "0s" || f.DefValue == "false" || f.DefValue == "[]"; !unset {
			usage += " (default " + f.DefValue + ")"
		}
		if !f.Hidden {
			fmt.Fprintf(page, "| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), strings.ReplaceAll(usage, "|", `\|`))
		}
	})
}
