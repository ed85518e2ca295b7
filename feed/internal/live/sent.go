package live

import (
	"context"
	"errors"

	"blaiseboard/model"
)

// historyPatience is how many times the usual lag a command waits for the history to show it.
const historyPatience = 5

// AwaitHistory reads a session's history until it holds the event of a command that was taken. A history
// that lags shows the stop before the command, and whoever reads it next would take that for the command's result.
func (b *Board) AwaitHistory(ctx context.Context, sent model.Receipt) error {
	s := b.session(sent.Session)
	if s == nil || sent.Event == "" || s.row().Can(model.ReadWithoutLag) || s.src.Conn.Lag() == 0 {
		return nil
	}
	lag := s.src.shared.Timing.Lag
	ctx, cancel := context.WithTimeout(ctx, historyPatience*lag)
	defer cancel()
	isSent := func(e model.Event) bool { return e.ID == sent.Event }
	for wait := lag / 24; ; wait = min(2*wait, lag/3) {
		err := s.readNow(ctx)
		if _, found := s.findLast(isSent); found || s.deleted() {
			return nil
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
		if !sleep(ctx, wait, nil) {
			return errors.New("its history does not show it yet")
		}
	}
}
