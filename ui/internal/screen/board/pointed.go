package board

import "blaiseboard/model"

func (b *board) Pointed() (session model.SessionKey, event string) {
	if row := b.row(); row != nil {
		session = row.Key()
	}
	return session, ""
}
