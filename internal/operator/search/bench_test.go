package search_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/operator/search"
	"blaiseboard/internal/operator/search/archived"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
)

// prose draws made-up words whose frequencies fall off as those of a language do.
type prose struct {
	vocabulary []string
	zipf       *rand.Zipf
}

func newProse() *prose {
	random := rand.New(rand.NewPCG(1, 1))
	p := &prose{zipf: rand.NewZipf(random, 1.1, 2, 199_999)}
	for range 200_000 {
		word := make([]byte, 3+random.IntN(7))
		for i := range word {
			word[i] = "eeettaaooiinnsshrdlcumwfgypbvk"[random.IntN(30)]
		}
		p.vocabulary = append(p.vocabulary, string(word))
	}
	return p
}

func (p *prose) words(count int) string {
	text := make([]string, count)
	for i := range text {
		text[i] = p.vocabulary[p.zipf.Uint64()]
	}
	return strings.Join(text, " ")
}

// turn is a hundred events, of about 340 bytes each.
func (p *prose) turn(session int, at time.Time) (events [][]byte) {
	add := func(line string) {
		events = append(events, wiretest.Raw(fmt.Sprintf("sevt_%012d%012d", session, len(events)), at.Add(time.Duration(len(events))*time.Second), line))
	}
	add("running")
	add("message " + p.words(30))
	for call := range 16 {
		id := fmt.Sprintf("sevt_call%08d%012d", session, call)
		add("span.model_request_start")
		add("thinking")
		add("says " + p.words(40))
		add("call " + id + " bash allow " + p.words(6))
		add(`span.model_request_end {"model_usage":{"input_tokens":4,"output_tokens":53,"cache_read_input_tokens":16199}}`)
		add("result " + id + " " + p.words(110))
	}
	add("usage 12")
	add("idle end_turn")
	return events
}

// BenchmarkArchive fills an archive with a million events in 10,000 sessions, through a board, and measures it beside ripgrep.
func BenchmarkArchive(b *testing.B) {
	dir, text, host := b.TempDir(), newProse(), hostmock.Start(b)
	file, err := os.Create(filepath.Join(dir, "events.jsonl"))
	testkit.Must(b, err)
	out, size := bufio.NewWriter(file), 0
	for i := range 10_000 {
		s := host.Add(fmt.Sprint("sesn_", i), text.words(5))
		for _, raw := range text.turn(i, time.Now().Add(-time.Duration(10_100-i)*time.Minute)) {
			s.Store(raw)
			written, _ := fmt.Fprintf(out, "%s\n", raw)
			size += written
		}
	}
	testkit.Must(b, out.Flush())
	options := feed.Options{
		Sources: []feed.Source{{Name: "test", URL: host.URL, Key: hostmock.Key}}, Archive: feed.Archive{Path: filepath.Join(dir, "archive.db")},
	}
	b.ReportMetric(timed(func() { readAll(b, options) }).Seconds(), "fill-s")
	b.ReportMetric(timed(func() { readAll(b, options) }).Seconds(), "read-again-s")
	host.Stop()
	b.ReportMetric(float64(restart(b, options).Milliseconds()), "restart-ms")

	kept := archive.New(archive.Config{Path: options.Archive.Path})
	defer kept.Close()
	stats, err := kept.Stats(b.Context())
	testkit.Must(b, err)
	testkit.Equal(b, stats.Events, 1_000_000)
	b.ReportMetric(float64(stats.Bytes)/float64(size), "size-ratio")
	compareWithRipgrep(b, archived.Corpus{Archive: kept}, file.Name(), text.vocabulary)
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func readAll(b *testing.B, options feed.Options) {
	board, err := feed.New(options)
	testkit.Must(b, err)
	_, err = board.ReadAll(b.Context())
	testkit.Must(b, err)
	testkit.Must(b, board.Close())
}

func restart(b *testing.B, options feed.Options) time.Duration {
	start := time.Now()
	board, err := feed.New(options)
	testkit.Must(b, err)
	defer board.Close()
	view := board.View()
	board.Start()
	testkit.Equal(b, len(view.Update().Rows), 10_000)
	return time.Since(start)
}

// compareWithRipgrep asks for common and rare words, the starts of words, pairs, and words that are not there. Both stop at 50 hits.
func compareWithRipgrep(b *testing.B, corpus search.Corpus, events string, vocabulary []string) {
	var ours, theirs []time.Duration
	for i, rank := 0, 1.0; rank < 200_000; i, rank = i+1, rank*1.13 {
		word := vocabulary[int(rank)]
		terms := []string{word, word[:3], word + " " + vocabulary[int(rank)/2], word + "zq"}[i%4]
		query, err := search.Parse(terms, time.Now())
		testkit.Must(b, err)
		ours = append(ours, timed(func() { _, err = search.Run(b.Context(), corpus, query, 50) }))
		testkit.Must(b, err)
		pattern := `\b` + terms
		if first, second, pair := strings.Cut(terms, " "); pair {
			pattern = `\b` + first + `.*\b` + second + `|\b` + second + `.*\b` + first
		}
		peer := exec.Command("rg", "--no-config", "--ignore-case", "--no-unicode", "--max-count", "50", pattern, events)
		theirs = append(theirs, timed(func() { err = peer.Run() }))
		if peer.ProcessState == nil {
			b.Fatal("ripgrep is needed: ", err)
		}
		if testing.Verbose() {
			b.Log(terms, ours[i], theirs[i])
		}
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	for name, at := range map[string]int{"p50": len(ours) / 2, "p95": len(ours) * 95 / 100} {
		b.ReportMetric(ours[at].Seconds()*1e3, name+"-ms")
		b.ReportMetric(theirs[at].Seconds()*1e3, "ripgrep-"+name+"-ms")
	}
}
