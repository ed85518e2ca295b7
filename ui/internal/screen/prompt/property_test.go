package prompt_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/prompt"
	"blaiseboard/ui/internal/screentest"
)

var (
	cases     = flag.Int("cases", 150, "how many random cases the prompt is put through")
	firstSeed = flag.Int("seed", 0, "the seed of the first of them")
)

// piece is a part of a call that comes nowhere else in it, as the forms in which it may show.
// So one that was on any screen was on the screen in its own place.
type piece []string

// callMaker makes up calls, and lists their pieces.
type callMaker struct {
	*rand.Rand
	pieces []piece
	used   map[rune]bool
	words  int
}

// awkward holds the ranges that a uniform choice would seldom hit: controls, marks, jamo,
// invisible and bidirectional characters, symbols, selectors, half-width forms, flags and emoji.
var awkward = [][2]rune{
	{1, 0x1F}, {0x7F, 0xFF}, {0x300, 0x36F}, {0x590, 0x6FF}, {0x900, 0x9FF}, {0xE00, 0xE5B}, {0x1100, 0x11FF}, {0x2000, 0x206F},
	{0x2600, 0x27BF}, {0x3000, 0x30FF}, {0x4E00, 0x9FFF}, {0xFE00, 0xFE0F}, {0xFF61, 0xFF9F}, {0x1F1E6, 0x1F1FF}, {0x1F3FB, 0x1F3FF},
	{0x1F300, 0x1FAFF}, {0xE0000, 0xE007F}, {0x80, 0xFFFF}, {0x80, unicode.MaxRune},
}

// character returns one that is new to this call, or 0.
func (m *callMaker) character(from [2]rune) rune {
	r := from[0] + m.Int32N(from[1]-from[0]+1)
	if m.used[r] || unicode.Is(unicode.Cs, r) || strings.ContainsRune("\t\n\r", r) {
		return 0
	}
	m.used[r] = true
	forms := piece{string(r), fmt.Sprintf("<U+%04X>", r), fmt.Sprintf("×U+%04X⟩", r)}
	switch {
	case r < ' ':
		forms[0] = string('␀' + r)
	case r == 0x7F:
		forms[0] = "␡"
	}
	m.pieces = append(m.pieces, forms)
	return r
}

func (m *callMaker) word() string {
	m.words++
	word := fmt.Sprintf("k%dz", m.words)
	m.pieces = append(m.pieces, piece{word})
	return word
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (m *callMaker) text(parts int, between ...string) string {
	var text strings.Builder
	for range parts {
		from := pick(m.Rand, awkward...)
		switch kind := m.IntN(20); {
		case kind < 10:
			text.WriteString(m.word())
		case kind < 18:
			for range 1 + m.IntN(pick(m.Rand, 2, 8)) {
				text.WriteString(strings.Trim(string(m.character(from)), "\x00"))
			}
		case kind < 19:
			text.WriteString(strings.Repeat(strings.Trim(string(m.character(from)), "\x00"), 1+m.IntN(pick(m.Rand, 50, 3000))))
		default:
			text.WriteString(strings.Repeat(pick(m.Rand, " ", "\n", " \t", "\r\n"), m.IntN(pick(m.Rand, 50, 1000))))
		}
		text.WriteString(pick(m.Rand, between...))
	}
	return text.String()
}

func (m *callMaker) prose(parts int) string {
	return m.text(parts, "", " ", " ", "\n", "\n", "\t", `"`, "\\", "//", "'")
}

func (m *callMaker) command(parts int) string {
	var command strings.Builder
	for range 1 + parts/3 {
		form := pick(m.Rand, "%s; ", "%s\n", "%s && x\n", "x $(%s) | x;", "x > '%s'\n", "x <<E\n%s\nE\n", "if %s; then x; fi\n", "x # %s\n")
		fmt.Fprintf(&command, form, m.word()+m.text(m.IntN(4), "", " "))
	}
	return command.String()
}

func (m *callMaker) value(parts int) any {
	switch kind := m.IntN(4); {
	case kind == 0 && parts > 1:
		return []any{m.value(parts / 2), m.value(parts / 2)}
	case kind == 1 && parts > 1:
		return map[string]any{m.word() + m.prose(m.IntN(2)): m.value(parts - 1)}
	}
	return m.prose(parts)
}

// call returns the events of a session that waits on a new call, which is always c1.
func (m *callMaker) call() []string {
	m.pieces = nil
	parts := m.IntN(pick(m.Rand, 4, 4, 20, 20, 20, 60, 60, 150))
	if m.IntN(1000) == 0 {
		parts = m.IntN(6000)
	}
	input := map[string]any{}
	switch m.IntN(5) {
	case 0:
		input["command"] = m.command(parts)
	case 1:
		input["command"] = m.prose(parts) // This seldom parses.
	case 2:
		// Whole lines that stay as they are need not be seen.
		kept := m.prose(parts/3) + "\n"
		m.pieces = nil
		kept += strings.ReplaceAll(m.prose(min(parts, 2)), "\n", "")
		input["file_path"], input["old_string"], input["new_string"] = m.prose(1)+".go", kept+m.prose(parts/3), kept+m.prose(parts/3)
	case 3:
		input["path"], input["content"] = m.prose(1)+pick(m.Rand, ".py", ".txt"), m.prose(parts)
	default:
		input[m.word()] = m.value(parts)
	}
	if m.IntN(3) == 0 {
		input[m.word()] = m.value(3)
	}
	fields, _ := json.Marshal(map[string]any{
		"type": model.AgentMCPUse, "mcp_server_name": m.word(), "name": m.word() + m.text(pick(m.Rand, 0, 0, 2, 5, 12), "_"), "input": input,
	})
	return []string{"running", "message go", "call c1 x ask " + string(fields), "idle requires_action c1"}
}

// witness keeps every row of a prompt that the emulator has shown, without its spaces.
type witness map[string]bool

func (w witness) look(rows []string) {
	// The evidence page and the help are not the prompt.
	if !slices.ContainsFunc(rows, func(row string) bool { return strings.HasPrefix(row, "─ Allow ") }) {
		return
	}
	for _, row := range rows {
		w[strings.ReplaceAll(row, " ", "")] = true
	}
}

// sawInTwo finds a form that was wrapped: its start at the end of a row, and the rest after the sign of a wrapped one.
func (w witness) sawInTwo(form string) bool {
	start, rest := 0, 0
	for row := range w {
		for n := 1; n < len(form); n++ {
			if strings.HasSuffix(row, form[:n]) {
				start = max(start, n)
			}
			if strings.HasPrefix(row, "┆"+form[n:]) {
				rest = max(rest, len(form)-n)
			}
		}
	}
	return start+rest >= len(form)
}

func (w witness) missed(pieces []piece) piece {
	var all strings.Builder
	for row := range w {
		all.WriteString(row + "\n")
	}
	whole := func(form string) bool { return strings.Contains(all.String(), form) }
	for _, p := range pieces {
		if !slices.ContainsFunc(p, whole) && !slices.ContainsFunc(p, w.sawInTwo) {
			return p
		}
	}
	return nil
}

// trial is one random case: a call, a terminal, and someone who presses anything.
type trial struct {
	*screentest.Stage
	maker   *callMaker
	row     *model.Row
	witness witness
}

func (c *trial) newCall() {
	c.row = c.SetLog("s", wiretest.Log(c.maker.call()...))
}

func (c *trial) resize() {
	random := c.maker.Rand
	c.Resize(38+random.IntN(pick(random, 20, 50, 170)), 9+random.IntN(pick(random, 8, 20, 50)))
}

func (c *trial) doAnything() {
	random := c.maker.Rand
	switch kind := random.IntN(40); {
	case kind < 3:
		c.resize()
	case kind < 4:
		c.newCall()
	case kind < 5:
		c.Burst(pick(random, "yy", "jjj", "Gy", "uy"))
	case kind < 7:
		c.Type(pick(random, "/k1\n", "e", "ee", "v"), pick(random, 0, 100*time.Millisecond))
	case kind < 11:
		for range 1 + random.IntN(12) {
			c.Tap(pick(random, "pgdown", "space"))
			c.Wait(pick(random, 0, 5*time.Millisecond))
		}
	case kind < 19:
		c.Wait(screentest.Pause)
		c.Press("y")
	default:
		c.Tap(pick(random, "y", "G", "G", "g", "j", "k", "down", "pgdown", "pgdown", "pgup", "space", "space", "enter", "end"))
	}
	c.Wait(time.Duration(random.IntN(pick(random, 2, 20, 80, 700))) * time.Millisecond)
}

// readItAll pages through the input as a careful person does, and presses y.
func (c *trial) readItAll() (tooLong bool) {
	c.Wait(screentest.Pause)
	c.Resize(80, 24)
	if strings.Contains(c.Frame(), "─ Evidence for") {
		c.Press("e")
	}
	if strings.Contains(c.Frame(), "Too long to page") || strings.Contains(c.Frame(), "Type unread") {
		return true
	}
	for len(c.Sent) == 0 && strings.Contains(c.Frame(), "not seen") {
		c.Wait(100 * time.Millisecond)
		c.Tap("space")
	}
	c.Wait(screentest.Pause)
	c.Press("y")
	return false
}

// TestNothingIsAllowedUnseen checks that whenever y sends an allow, every character of the
// tool's name and input has been on an emulated terminal, itself or as its mark.
func TestNothingIsAllowedUnseen(t *testing.T) {
	terminal := screentest.NewEmulator(t)
	var byChance, byReading, tooLong int
	for seed := *firstSeed; seed < *firstSeed+*cases; seed++ {
		maker := &callMaker{Rand: rand.New(rand.NewPCG(uint64(seed), 13)), used: map[rune]bool{0: true}}
		c := &trial{Stage: screentest.New(t, screentest.Setup{}), maker: maker, witness: witness{}}
		terminal.Attach(c.Stage, c.witness.look)
		c.OnSend = func(cmd model.Command) {
			if cmd.Action != model.ActionAllow || !cmd.Seen.Is(c.row.Waiting[0]) {
				t.Fatalf("seed %d: sent %+v", seed, cmd)
			}
			if missed := c.witness.missed(maker.pieces); missed != nil {
				t.Fatalf("seed %d: allowed, and %+q was never on the screen. The call is\n%+q\n%s", seed, missed, cmd.Seen, c.Frame())
			}
		}
		c.resize()
		c.newCall()
		c.Open(prompt.Open, screen.Go{})
		for steps := maker.IntN(16); steps > 0 && len(c.Sent) == 0; steps-- {
			c.doAnything()
		}
		switch {
		case len(c.Sent) > 0:
			byChance++
		case c.readItAll():
			tooLong++
		case len(c.Sent) == 1:
			byReading++
		default:
			t.Fatalf("seed %d: it was all read, and y did not allow:\n%s", seed, c.Frame())
		}
	}
	t.Logf("%d allowed among random keys, %d once the rest was read, and %d too long for y", byChance, byReading, tooLong)
	if *cases >= 100 && (byChance < *cases/10 || byReading < *cases/10) {
		t.Error("too few cases came to an allow to prove anything")
	}
}
