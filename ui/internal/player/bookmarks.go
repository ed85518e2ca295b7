package player

import (
	"sort"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/bookmark"
)

// pressBookmarkKey pauses the replay, so that the moment stays while the trainer writes.
func (p *player) pressBookmarkKey(action keys.Action) screen.Action {
	p.playing = false
	var place bookmark.Place
	place.Session, place.Event = p.root.Pointed()
	switch action {
	case keys.Bookmark:
		return bookmark.Note(p.env, place)
	case keys.LabelCall:
		return bookmark.Label(p.env, place)
	default:
		return bookmark.List(p.env, p.showBookmark)
	}
}

// showBookmark goes to the first moment that has the bookmark's event, and opens its session there.
func (p *player) showBookmark(session model.SessionKey, b drill.Bookmark) screen.Action {
	moment := sort.Search(p.timeline.Len(), func(moment int) bool {
		p.timeline.Seek(moment)
		return p.env.Log(session).Len() > b.Position
	})
	sought := p.pauseAt(moment)
	return screen.All{sought, screen.Home{}, screen.Go{To: keys.ShowLog, Row: p.env.Fleet().Row(session), Event: b.Event}}
}

// bookmarkHints is empty outside a course.
func (p *player) bookmarkHints() []screen.Hint {
	if p.env.Sources().Course == nil {
		return nil
	}
	return p.env.Hints(keys.Bookmark, keys.LabelCall, keys.Bookmarks)
}
