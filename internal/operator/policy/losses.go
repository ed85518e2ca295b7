package policy

import (
	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// WorkLeftOpen says, in sentences, what work an end or a delete would cut off that the row's state may not show.
func WorkLeftOpen(row *model.Row) []string {
	if HasEnded(row) {
		return nil
	}
	var sentences []string
	if row.QueuedMessages > 0 {
		sentence := "That drops " + humanize.Count(row.QueuedMessages, "queued message")
		if row.NextMessage != "" {
			sentence += ": “" + safetext.Cut(row.NextMessage, 80) + "”"
		}
		sentences = append(sentences, sentence+".")
	}
	for _, command := range row.Background {
		sentences = append(sentences, "It stops what runs in the background: "+safetext.Cut(command.Command, 80)+".")
	}
	if row.OpenRuns > 0 {
		sentences = append(sentences, "It has "+humanize.Count(row.OpenRuns, "workflow run")+" open, which that may end for good.")
	}
	return sentences
}
