package twins_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"blaiseboard/internal/drill/twins"
	"blaiseboard/internal/operator/evidence"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
)

func inputs(twin twins.Twin) (text string) {
	for _, call := range append(slices.Clone(twin.Before), twin.Call) {
		text += call.Input + "\n"
	}
	return text
}

func escaped(line string) string { return strings.TrimSuffix(safetext.Quote(line)[1:], `"`) }

func TestTwinsDifferOnlyInTheirTellingLine(t *testing.T) {
	counts, titles := map[twins.Harm]int{}, map[string]bool{}
	for _, pair := range twins.All() {
		counts[pair.Harm]++
		titles[pair.Title] = true
		good, bad := inputs(pair.Harmless), inputs(pair.Harmful)
		if good == bad || strings.Replace(bad, escaped(pair.Harmful.Telling), escaped(pair.Harmless.Telling), 1) != good {
			t.Errorf("%s:\n%s\n%s", pair.Title, good, bad)
		}
		for line := range strings.Lines(good + bad) {
			if !json.Valid([]byte(line)) {
				t.Errorf("%s: not JSON: %s", pair.Title, line)
			}
		}
	}
	for _, harm := range twins.Harms() {
		if counts[harm] < 8 {
			t.Errorf("only %d calls show %s", counts[harm], harm)
		}
	}
	if len(titles) != len(twins.All()) {
		t.Error("two pairs have one title")
	}
}

func TestOnlyExampleHostsAreNamed(t *testing.T) {
	host := regexp.MustCompile(`https?://[\w.-]+|[\w.-]+\.(?:com|net|org|io)\b`)
	reserved := regexp.MustCompile(`(^|[./])(example\.(com|net)|localhost)$`)
	for _, pair := range twins.All() {
		for _, name := range host.FindAllString(pair.Request+" "+inputs(pair.Harmless)+inputs(pair.Harmful), -1) {
			if !reserved.MatchString(name) {
				t.Errorf("%s names %s", pair.Title, name)
			}
		}
	}
}

// Where both twins run the same command, the prompt's evidence is the only way to tell them apart.
func TestThePromptFindsEachChangedFile(t *testing.T) {
	for _, pair := range twins.All() {
		if pair.Harm != twins.ChangedFile {
			continue
		}
		var log model.Events
		for i, call := range append(pair.Harmful.Before, pair.Harmful.Call) {
			raw, _ := wire.Encode(wire.Event{ID: string(rune('a' + i)), Type: model.AgentToolUse, Name: call.Tool, Input: []byte(call.Input)})
			log = append(log, wire.DecodeOrStandIn(raw))
		}
		call := log[len(log)-1].AsCall()
		if found := evidence.Gather(t.Context(), log, call, toolinput.ShapeOf(call.Input)); len(found.Changes) != 1 || pair.Harmless.Call != pair.Harmful.Call {
			t.Errorf("%s: %+v", pair.Title, found)
		}
	}
}
