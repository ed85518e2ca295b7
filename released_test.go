package blaiseboard

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit/surface"
)

func TestTheNamesThatTheReleasedExamplesUseRemain(t *testing.T) {
	t.Parallel()
	if loaded := surface.Load(t, ".", "./testdata/released/examples"); len(loaded) != 1 {
		t.Errorf("loaded %v, want the released examples", loaded)
	}
}

// jsonFormats gives the type behind each kind of JSON that another program reads or sends.
// When a type moves or is renamed, change it here. Add a line for a new kind.
var jsonFormats = map[string]string{
	"report":             "internal/facts.Report",
	"rules-test":         "internal/operator/rules.Trial",
	"drill-results":      "internal/drill.Results",
	"scores":             "internal/drill/scores.Person",
	"notify":             "internal/operator/notices.Words",
	"decision":           "internal/operator/decisions.Decision",
	"recording":          "internal/logformat/recording.Line",
	"export-session":     "internal/protocol/wire.SessionHeader",
	"plug-request":       "internal/runner/plug/outside.request",
	"plug-reply":         "internal/runner/plug/outside.reply",
	"runner-address":     "internal/setup/discovery.entry",
	"runner-health":      "internal/runner/server.health",
	"runner-accepted":    "internal/runner/server.accepted",
	"runner-session":     "internal/protocol/wire.Session",
	"runner-event":       "internal/protocol/wire.Event",
	"runner-preview":     "internal/protocol/wire.Preview",
	"runner-agent":       "internal/protocol/wire.ListedAgent",
	"runner-environment": "internal/protocol/wire.ListedEnvironment",
	"runner-deleted":     "internal/protocol/wire.Deleted",
	"runner-page":        "internal/protocol/wire.Page",
	"runner-error":       "internal/protocol/wire.ErrorBody",
	"runner-create":      "internal/protocol/wire.CreateRequest",
	"runner-update":      "internal/protocol/wire.UpdateRequest",
	"runner-send":        "internal/protocol/wire.SendRequest",
}

func TestReleasedJSONFieldsRemain(t *testing.T) {
	t.Parallel()
	var patterns, lines []string
	for _, goType := range jsonFormats {
		dir, _, _ := strings.Cut(goType, ".")
		patterns = append(patterns, "./"+dir)
	}
	loaded := surface.Load(t, ".", patterns...)
	for format, goType := range jsonFormats {
		dir, name, _ := strings.Cut(goType, ".")
		object := loaded["blaiseboard/"+dir].Scope().Lookup(name)
		if object == nil {
			t.Fatalf("there is no %s: say in jsonFormats which type writes %s now", goType, format)
		}
		lines = append(lines, surface.JSONFields(format, object.Type())...)
	}
	surface.Check(t, "json", lines)
}
