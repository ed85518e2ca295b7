package logfile_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/model"
)

const oneLost = ", warns: 1 of its events could not be read"

func TestDamageCostsNoWholeRecord(t *testing.T) {
	const other = `{"type":"last-prompt","sessionId":"p","lastPrompt":"a } and a \" and a {"}`
	lines := baking().lines
	for i, line := range lines {
		check := func(damaged, want string) {
			t.Helper()
			read := logtest.Text(strings.Join(slices.Replace(slices.Clone(lines), i, i+1, damaged), "\n") + "\n")
			testkit.Must(t, read.Err)
			if got := told(read.Sessions[0]); got != want {
				t.Fatalf("with line %d as %q\ngot  %s\nwant %s", i+1, damaged, got, want)
			}
		}
		check("\x1b[2J\x1b[H"+line+"\x1b[0m", baked)
		check(strings.Repeat("\x00", 2000)+"\n"+line, baked)
		check(line+other, baked)
		for cut := 2; cut < len(other); cut++ {
			check(other[:cut]+line, baked+oneLost)
		}
		for cut := 2; cut < len(line); cut++ {
			check(line[:cut]+other+"\n"+line[cut:], baked)
		}
	}
}

func TestALineThatIsTooLargeIsShortened(t *testing.T) {
	huge := rolloutOf(0, "big", "").begins("t1").execs("shoot", exit0+strings.Repeat("é\n", model.MaxEventBytes/3)).ends("Shot.")
	read := logtest.Files(directory(t, files{"rollout-big.jsonl": huge.String(), "rollout-small.jsonl": rolloutOf(0, "small", "").String()}))
	testkit.Must(t, read.Err)
	testkit.Equal(t, len(read.Sessions), 2)
	testkit.Equal(t, told(read.Sessions[0]), `big finished "Shot.", shoot ok`+oneLost)
	testkit.Contains(t, fmt.Sprint(read.Warnings), "rollout-big.jsonl:5: shortened a line: larger than the limit")
}

func packed(t *testing.T, text string) string {
	var out bytes.Buffer
	writer, err := zstd.NewWriter(&out)
	testkit.Must(t, err)
	for line := range strings.Lines(text) {
		_, _ = writer.Write([]byte(line))
		testkit.Must(t, writer.Flush())
	}
	testkit.Must(t, writer.Close())
	return out.String()
}

func TestCompressedRolloutsAreReadAndABrokenOneHidesNoOther(t *testing.T) {
	cut := packed(t, rolloutOf(0, "cut", "").begins("t1").ends("Lost.").String())
	child := rolloutOf(60, "a", `,"source":{"subagent":{"thread_spawn":{"parent_thread_id":"p"}}}`).begins("t2").ends("2 kg")
	checkTold(t, files{
		"rollout-a.jsonl.zst": packed(t, child.String()), "rollout-cut.jsonl.zst": cut[:len(cut)-20],
		"rollout-p.jsonl.zst": packed(t, rolloutOf(0, "p", "").begins("t1").ends("Baked.").String()),
	}, `cut running "Lost."`+oneLost, `p finished "Baked.", thread sub-agent finished`)
}
