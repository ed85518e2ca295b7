package coursedir

import (
	"strings"

	"blaiseboard/internal/logformat/logfile"
	"blaiseboard/internal/logformat/oldids"
	"blaiseboard/model"
)

// oldPosition finds an event of another agent's log by the id that the first release gave it. Where
// its record no longer gives such an event, the record's first event stands for it.
func (c *Course) oldPosition(session string, log model.Log, id string) (int, bool) {
	if c.oldIDs == nil {
		c.oldIDs = map[string]map[string]oldids.Event{}
	}
	if _, known := c.oldIDs[session]; !known {
		c.oldIDs[session] = logfile.OldIDs(Logs(c.dir), session)
	}
	old, known := c.oldIDs[session][id]
	if !known {
		return 0, false
	}
	if i, found := c.numbered[session][model.KeyOf(old.Place.ID(old.Type))]; found {
		return i, true
	}
	for i := range log.Len() {
		e := log.Event(i)
		if strings.HasPrefix(e.ID, old.Place.ID("")) || old.Own != "" && e.Field("record.uuid") == old.Own {
			return i, true
		}
	}
	return 0, false
}
