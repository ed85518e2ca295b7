package feed_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"blaiseboard/feed"
	"blaiseboard/internal/demo"
	"blaiseboard/model"
)

func ExampleBoard() {
	ctx := context.Background()
	server, err := demo.Start(ctx, demo.Options{Sessions: 1})
	if err != nil {
		log.Fatal(err)
	}
	board, err := feed.New(feed.Options{Sources: []feed.Source{{Name: "demo", URL: server.URL, Key: server.Token}}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	defer board.Close()
	view := board.View()
	board.Start()
	for range view.Changed() {
		for _, row := range view.Update().Rows {
			if row.State == model.NeedsAction {
				call := row.Waiting[0]
				_, err := board.Do(ctx, model.Command{Action: model.ActionDeny, Session: row.Key(), Call: call.ID})
				fmt.Println(call, err)
				return
			}
		}
	}
	// Output: bash: rm -rf /var/cache/ci/2025 <nil>
}

func ExampleFiles_Explain() {
	words := `1 in     message "Tidy up."
2 status running
3 out    usage   list cost so far: $2.03 of $2.00
4 status idle    stop reason: budget reached`
	sessions, err := feed.Files{Paths: []string{"-"}, Stdin: strings.NewReader(words)}.Explain()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sessions[0].Row.State, sessions[0].Row.Cost.Cents)
	// Output: budget_reached $2.03
}
