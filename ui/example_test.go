package ui_test

import (
	"context"
	"log"

	"blaiseboard/feed"
	"blaiseboard/ui"
)

// This example takes over the terminal, so it has no output to check.
func ExampleReplay() {
	replay, err := feed.Files{Paths: []string{"../testdata/logs/22-dropped-stream.jsonl"}}.Replay()
	if err != nil {
		log.Fatal(err)
	}
	defer replay.Close()
	if err := ui.Replay(context.Background(), replay, ui.Options{Theme: "dark"}); err != nil {
		log.Print(err)
	}
}
