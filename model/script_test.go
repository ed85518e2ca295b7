package model_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestScripts(t *testing.T) {
	for _, file := range []string{"states.txt", "protocol.txt", "background.txt", "imported.txt", "repeats.txt", "edges.txt"} {
		for _, script := range strings.Split(testkit.Read(t, filepath.Join("testdata", file)), "\n== ")[1:] {
			lines := strings.Split(strings.TrimSpace(script), "\n")
			t.Run(lines[0], func(t *testing.T) { runScript(t, lines[1:]) })
		}
	}
}

func runScript(t *testing.T, lines []string) {
	var s model.Session
	for n, line := range lines {
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "unread":
			s.SetUnread(true)
		case "object":
			o, err := model.DecodeObject([]byte(`{"id":"s",` + rest[1:]))
			testkit.Must(t, err)
			s.Observe(o)
		case "=>":
			got := facts(s.Summary())
			for _, want := range strings.Fields("state=" + rest) {
				name, value, _ := strings.Cut(want, "=")
				if fact, known := got[name]; !known || fact != value && (name != "reason" || !strings.Contains(fact, value)) {
					t.Errorf("at %q: %s is %q", line, name, fact)
				}
			}
		default:
			s.Apply(wiretest.Event(n, line))
		}
	}
}

func facts(s model.Summary) map[string]string {
	f := map[string]string{
		"state": string(s.State), "status": string(s.Status), "stop": string(s.StopReason), "reason": s.Reason, "title": s.Title,
		"events": fmt.Sprint(s.Events), "warnings": fmt.Sprint(len(s.Warnings)), "cost": "?", "cap": "?", "error": "", "unseen": fmt.Sprint(s.UnseenCalls),
		"failing": fmt.Sprint(s.Repeat.Times), "first": s.Repeat.First,
		"attention": string(model.States()[s.Attention()/2]),
	}
	var ids []string
	for _, c := range s.Waiting {
		ids = append(ids, c.ID)
		f["need"], f["allowable"], f["repeat"] = string(c.Need()), fmt.Sprint(c.Allowable()), fmt.Sprint(c.DeniedBefore)
		f["asker"], f["policy"] = c.Asker, c.Evaluation.Policy+"/"+c.Evaluation.Reason
	}
	f["waiting"] = strings.Join(ids, ",")
	for _, c := range s.Settled {
		f["settled"] = string(c.Verdict)
	}
	if s.Cost.Known {
		f["cost"] = fmt.Sprint(int64(s.Cost.Cents))
	}
	if s.Cap.Set {
		f["cap"] = fmt.Sprint(int64(s.Cap.Cents))
	} else if s.Cap.Known {
		f["cap"] = "none"
	}
	if s.Error != nil {
		f["error"] = s.Error.Message
	}
	return f
}
