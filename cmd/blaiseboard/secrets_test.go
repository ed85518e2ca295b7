//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

var secretSeeds = flag.Int("secret-seeds", 2, "how many fleets the property of planted secrets tries")

var secretForms = []string{
	"curl -H 'Authorization: Bearer %s' host", "mysql -u app -p%s shop", "DB_PASSWORD=k9&%s", "password: Xy,%s", "**Password:** %s", "API key: %s",
	"postgres://app:%s@db/shop", "ghp_%s", "sk-ant-api03-%s", `tool --password "%s and more"`, "${POSTGRES_PASSWORD:-%s}", "Server=db;Pwd=%s;Db=shop",
	`{"token": "%s"}`, "<secret>%s</secret>", "export AWS_SECRET_ACCESS_KEY=%s", "secret_key_base: %s", "%s@example.com",
}

var secretPlaces = []string{"request", "title", "command", "field", "result", "answer", "error", "repeat", "reason", "note"}

// planted is one session with one secret.
type planted struct {
	id, place, secret string
	// text holds the secret in a usual form, so far in that a cut often falls within it.
	text string
}

func plant(random *rand.Rand, n int) planted {
	const letters = "abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	secret := []byte{'7'}
	for range 19 {
		secret = append(secret, letters[random.IntN(len(letters))])
	}
	p := planted{id: fmt.Sprint("sesn_", n), place: secretPlaces[n%len(secretPlaces)], secret: string(secret)}
	form := secretForms[random.IntN(len(secretForms))]
	cut := []int{60, 80, 200, 300}[random.IntN(4)]
	if p.place == "title" {
		cut = 80
	}
	lead := max(0, cut-strings.Index(form, "%s")-random.IntN(30))
	p.text = strings.Repeat("go ", lead/3) + fmt.Sprintf(form, p.secret) + " then stop"
	return p
}

// in gives the text if the secret is in one of these places.
func (p planted) in(places ...string) string {
	if strings.Contains(strings.Join(places, " "), p.place) {
		return p.text
	}
	return "nothing to hide"
}

func (p planted) title() string {
	title := p.in("title")
	if len(title) > 80 {
		return title[:79] + "…"
	}
	return title
}

// events end in something that needs a person.
func (p planted) events() []string {
	content := func(places ...string) string {
		return ` {"content":[{"type":"text","text":` + safetext.Quote(p.in(places...)) + `}]}`
	}
	command := func(place string) string { return ` {"input":{"command":` + safetext.Quote(p.in(place)) + `}}` }
	lines := []string{"message" + content("request", "title"), "running", "call c0 bash allow", "result c0" + content("result"), "says" + content("answer")}
	switch p.place {
	case "error":
		problem := `{"type":"model_error","retry_status":{"type":"exhausted"},"message":` + safetext.Quote(p.text) + `}`
		return append(lines, `error x x x {"error":`+problem+`}`, "idle retries_exhausted")
	case "repeat":
		for _, id := range []string{"r1", "r2", "r3"} {
			lines = append(lines, "call "+id+" bash allow"+command("repeat"), "result "+id+` {"is_error":true}`)
		}
		return lines
	case "field":
		return append(lines, `call c1 post ask {"input":{"body":`+safetext.Quote(p.text)+`}}`, "idle requires_action c1")
	}
	return append(lines, "call c1 bash ask"+command("command"), "idle requires_action c1")
}

// shownIn reports whether any six letters in a row of the secret are in a text, in any letter case.
func (p planted) shownIn(text string) bool {
	text, secret := strings.ToLower(text), strings.ToLower(p.secret)
	for at := 0; at+6 <= len(secret); at++ {
		if strings.Contains(text, secret[at:at+6]) {
			return true
		}
	}
	return false
}

// filesUnder returns the names and the content of every file in a directory.
func filesUnder(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	testkit.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			files[path] = path + "\n" + string(data)
		}
		return err
	}))
	return files
}

// watchUntilTold runs a watcher until it has announced so many items, and returns its lines and its notices.
func (s *script) watchUntilTold(count int, configFile string) string {
	s.Write("told.jsonl", "")
	watcher := s.Command(s.T.Context(), "sh", "-c", "exec blaiseboard watch --rate 0 --config "+configFile+" >lines.txt 2>&1")
	testkit.Must(s.T, watcher.Start())
	testkit.Eventually(s.T, "the notices have come", func() bool {
		return strings.Count(s.Read("told.jsonl"), "\n") >= count && strings.Contains(s.Read("lines.txt"), "connected")
	})
	testkit.Must(s.T, watcher.Process.Signal(os.Interrupt))
	_ = watcher.Wait()
	return s.Read("lines.txt") + s.Read("told.jsonl")
}

// keepAtDesk writes a note and drafts an allow, as a board would.
func (s *script) keepAtDesk(p planted) {
	row := wiretest.Row(p.id, p.events()...)
	row.Source, row.Title, row.Agent = "hosted", p.title(), "another"
	attendant, err := desk.New(desk.Options{MarksPath: filepath.Join(s.Home, ".local/state/blaiseboard/desk.json")})
	testkit.Must(s.T, err)
	attendant.AddNote(row, p.in("note"))
	ended, end := context.WithCancel(s.T.Context())
	end()
	testkit.Must(s.T, attendant.Run(ended, nil)) // It only saves.
	for _, call := range row.Waiting {
		if rule, err := rules.Draft(row, call, model.Allow, time.Now()); err == nil {
			testkit.Must(s.T, config.SaveDraft(filepath.Join(s.Home, ".config/blaiseboard/drafted-rules.yml"), rule, time.Now()))
		}
	}
}

func TestAPlantedSecretIsInNothingThatIsMaskedNorAnywhereAfterADelete(t *testing.T) {
	for seed := range uint64(*secretSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, random := newScript(t), rand.New(rand.NewPCG(seed, 0))
			var fleet []planted
			for n := range len(secretPlaces) {
				p := plant(random, n)
				fleet = append(fleet, p)
				s.host.Add(p.id, p.title(), p.events()...)
				s.keepAtDesk(p)
			}
			hidden := func(where, text string) {
				t.Helper()
				for _, p := range fleet {
					if p.shownIn(text) {
						t.Errorf("%s shows the secret of the %s %q", where, p.place, p.text)
					}
				}
			}

			// With the archive off, only rows are kept.
			s.Write("cached.yml", "archive: false\nnotify:\n  command: cat >>told.jsonl\n")
			hidden("watch", s.watchUntilTold(len(fleet), "cached.yml"))
			hidden("the report", s.sh(0, "report --rate 0"))
			for _, p := range fleet {
				if len(wiretest.Row(p.id, p.events()...).Waiting) > 0 {
					s.Run(0, "blaiseboard", "deny", p.id, "c1", "--reason", p.in("reason"))
				}
				hidden("Markdown", s.sh(0, "export --format markdown "+p.id))
				if exact := s.sh(0, "export "+p.id+" | tee "+p.id+".jsonl"); p.place != "note" && !strings.Contains(exact, p.secret) {
					t.Errorf("the %s is not exact in JSON Lines", p.place)
				}
			}
			hidden("the report of decisions", s.sh(0, "report --rate 0"))
			hidden("course new", s.sh(0, "course new course sesn_*.jsonl"))
			for path, text := range filesUnder(t, filepath.Join(s.Dir, "course")) {
				hidden(path, text)
			}

			kept := fmt.Sprint(filesUnder(t, s.Home))
			for _, p := range fleet {
				if !p.shownIn(kept) {
					t.Errorf("no file had the secret of the %s, so its delete would prove nothing", p.place)
				}
				s.sh(0, "delete --yes "+p.id)
			}
			for path, text := range filesUnder(t, s.Home) {
				hidden(path, text)
			}
			report := s.sh(0, "report --no-redact")
			hidden("the report after the deletes", report)
			testkit.Equal(t, strings.Count(report, "| delete |"), len(fleet))
			testkit.Contains(t, report, "| deny | sesn_0 | bash | confirmed |")
		})
	}
}

func TestNoRedactKeepsSecrets(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "", "running", "call c1 bash ask mysql -phunter2x", "idle requires_action c1")
	for _, line := range []string{"report", "export s --format markdown"} {
		testkit.Contains(t, s.sh(0, line), "redacted-password-1")
		testkit.Contains(t, s.sh(0, line+" --no-redact"), "mysql -phunter2x")
	}
	testkit.Equal(t, gjson.Get(s.sh(0, "explain s --json"), "calls.0.brief").Str, "mysql -phunter2x")
}

func TestASessionDeletedElsewhereLeavesNoText(t *testing.T) {
	s := newScript(t)
	session := s.host.Add("s", "zebrafish", "running", "call c1 bash ask echo zebrafish", "idle requires_action c1")
	s.sh(0, "ls")
	s.sh(0, "allow s c1")
	s.host.Remove(session)
	s.sh(0, "ls")
	for path, text := range filesUnder(t, s.Home) {
		if strings.Contains(text, "zebrafish") {
			t.Errorf("%s has its text", path)
		}
	}
}
