package inbox

import "blaiseboard/internal/logformat/redact"

// Masked returns the item as a notice may give it: with no secret in its text, its call or its row.
func (item Item) Masked(policy redact.Policy) Item {
	if policy.Off {
		return item
	}
	masker := redact.New(policy.Team...)
	masker.LearnRow(item.Row)
	item.Text = masker.About(item.Text, item.Call)
	item.Row, item.Call = masker.Row(item.Row), masker.Call(item.Call)
	return item
}
