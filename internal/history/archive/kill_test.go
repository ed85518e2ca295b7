//go:build unix

package archive

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

var kills = flag.Int("kills", 6, "how many writers TestKillsLeaveTheArchiveSound kills")

const writerVariable = "ARCHIVE_TO_WRITE"

// writeUntilKilled goes on where the other writer keeps the file busy for too long, as a board does.
func writeUntilKilled(t *testing.T, path string) {
	archive := newRig(t, Config{Path: path}).Archive
	for {
		var failed *sqlite.Error
		err := growAndErase(t.Context(), archive)
		if busy := errors.As(err, &failed) && failed.Code() == codes.SQLITE_BUSY; !busy {
			testkit.Must(t, err)
		}
	}
}

// growAndErase grows one session and prints the length that it has saved. Then it saves another, and erases that.
func growAndErase(ctx context.Context, archive *Archive) error {
	id := fmt.Sprint("s", rand.IntN(4))
	stored, err := archive.Log(ctx, key(id))
	if err != nil {
		return err
	}
	var log model.Events
	for n := range stored.Len() + 1 + rand.IntN(20) {
		log = append(log, wiretest.Event(n, fmt.Sprintf("says %s common word%d", id, n)))
	}
	if err := archive.Save(ctx, []*Update{updateOf(id, log)}); err != nil {
		return err
	}
	fmt.Println("saved", id, len(log))
	if err := archive.Save(ctx, []*Update{updateOf("passing", log[:min(len(log), 20)])}); err != nil {
		return err
	}
	return archive.Erase(ctx, key("passing"))
}

func TestKillsLeaveTheArchiveSound(t *testing.T) {
	if path := os.Getenv(writerVariable); path != "" {
		writeUntilKilled(t, path)
	}
	r := newRig(t, Config{})
	for round := 0; round < *kills; round += 2 {
		saved := map[string]int{}
		for _, writer := range []*writer{startWriter(t, r.config.Path), startWriter(t, r.config.Path)} {
			time.Sleep(rand.N(30 * time.Millisecond)) // This waits for nothing: it picks the moment of the kill.
			writer.kill(t, saved)
		}
		testkit.Must(t, r.Check(t.Context()))
		for id, length := range saved {
			ids := r.ids(id)
			if len(ids) < length || ids[len(ids)-1] != fmt.Sprint("e", len(ids)-1) || len(r.find(id, "common")) < len(ids) {
				t.Fatalf("%s was saved with %d events, and has %d, of which %d are found", id, length, len(ids), len(r.find(id)))
			}
		}
		r.Close()
	}
	testkit.Equal(t, len(r.told), 0)
}

type writer struct {
	cmd   *exec.Cmd
	lines *bufio.Scanner
}

// startWriter returns once the writer has saved something.
func startWriter(t *testing.T, path string) *writer {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^TestKillsLeaveTheArchiveSound$")
	cmd.Env = append(os.Environ(), writerVariable+"="+path)
	out, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	w := &writer{cmd, bufio.NewScanner(out)}
	w.lines.Scan()
	return w
}

func (w *writer) kill(t *testing.T, saved map[string]int) {
	testkit.Must(t, w.cmd.Process.Kill())
	for more := true; more; more = w.lines.Scan() {
		var id string
		var length int
		if _, err := fmt.Sscanf(w.lines.Text(), "saved %s %d", &id, &length); err != nil {
			t.Errorf("a writer said %q", w.lines.Text())
			continue
		}
		saved[id] = max(saved[id], length)
	}
	_ = w.cmd.Wait()
}
